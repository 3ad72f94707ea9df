"""The job of `ridge gauss` as it is usually written: lab_script.py DATA.xlsx FIGURE.png"""

import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

x, y = pd.read_excel(sys.argv[1]).to_numpy().T[:2]
design = np.exp(-(((x[:, None] - np.linspace(x.min(), x.max(), 51)) / 0.3) ** 2))
weights = np.linalg.lstsq(design, y)[0]
figure, (left, right) = plt.subplots(1, 2)
left.plot(x, y, "o", x, design @ weights)
right.plot(weights, "o")
figure.savefig(sys.argv[2])
