# The R side of held_out.py: writes each data set, with mgcv's held-out predictions, to a folder.
suppressMessages({
  library(mgcv)
  library(MASS)
})
series <- function(values) cbind(as.numeric(time(values)), as.numeric(values))
sets <- list(
  AirPassengers = series(AirPassengers), airmiles = series(airmiles), austres = series(austres),
  beaver2 = series(beaver2$temp), BJsales = series(BJsales), Boston = Boston[c("lstat", "medv")], cars = cars,
  DNase = DNase[2:3], faithful = faithful, GAGurine = GAGurine, Indometh = Indometh[2:3],
  LakeHuron = series(LakeHuron), lynx = series(lynx), Nile = series(Nile), nottem = series(nottem),
  steam = steam, sunspot = series(sunspot.year), uspop = series(uspop), volcano = series(volcano[, 30]),
  women = women, wtloss = wtloss, WWWusage = series(WWWusage)
)
smooths <- list(
  default = function(data, most) gam(y ~ s(x, k = min(10, most)), data = data),
  large = function(data, most) gam(y ~ s(x, k = min(100, most), bs = "cr"), data = data, method = "REML"),
  adaptive = function(data, most) gam(y ~ s(x, k = min(40, most), bs = "ad"), data = data, method = "REML")
)
for (name in names(sets)) {
  data <- setNames(as.data.frame(as.matrix(sets[[name]])), c("x", "y"))
  data <- data[order(data$x), ]
  # The ends always train.
  data$fold <- c(-1, seq_len(nrow(data) - 2) %% 10, -1)
  for (smooth in names(smooths)) {
    columns <- paste0(smooth, c("_mean", "_sd"))
    data[columns] <- NA
    for (fold in unique(data$fold[data$fold >= 0])) {
      train <- data[data$fold != fold, ]
      try(silent = TRUE, {
        model <- smooths[[smooth]](train, length(unique(train$x)) - 2)
        band <- predict(model, data[data$fold == fold, ], se.fit = TRUE)
        data[data$fold == fold, columns] <- cbind(band$fit, sqrt(band$se.fit^2 + model$sig2))
      })
    }
  }
  write.csv(data, file.path(commandArgs(trailingOnly = TRUE), paste0(name, ".csv")), row.names = FALSE)
}
