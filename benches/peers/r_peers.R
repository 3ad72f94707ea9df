# The R side of compare.py: prints the best time of a fit, then its curve on the common grid.
arguments <- commandArgs(trailingOnly = TRUE)
doubles <- function(path) readBin(path, "double", file.size(path) / 8, endian = "little")
data <- data.frame(x = doubles(arguments[2]), y = doubles(arguments[3]))
suppressMessages(library(mgcv))
fit <- switch(arguments[1],
  bam = function() bam(y ~ s(x, bs = "cr", k = 51), data = data, discrete = TRUE, nthreads = parallel::detectCores()),
  gam = function() gam(y ~ s(x, bs = "cr", k = 40), data = data, method = "REML"),
  smooth.spline = function() smooth.spline(data$x, data$y, all.knots = TRUE)
)
seconds <- Inf
for (run in 1:3) seconds <- min(seconds, system.time(model <- fit())[["elapsed"]])
grid <- seq(0.05, 0.95, length.out = 19)
cat(seconds, if (inherits(model, "gam")) predict(model, data.frame(x = grid)) else predict(model, grid)$y, "\n")
