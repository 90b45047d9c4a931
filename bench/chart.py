"""Draws each workload's ratio to its fastest peer."""

from pathlib import Path

from report import MODES, Comparison

# The background is the page's. These have a contrast of at least 3.5 on white and on near-black.
INK = "#737b85"
COLOURS = {"first": "#2f81f7", "repeated": "#cc6d1f"}
STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "skep",  # The same results give the same file.
    "font.sans-serif": ["Helvetica", "Arial", "DejaVu Sans"],
    "font.size": 10,
    "text.color": INK,
    "axes.labelcolor": INK,
    "xtick.color": INK,
    "ytick.color": INK,
}
BAR = 0.38  # Of the distance between workloads.


def draw(workloads: dict[str, dict[str, Comparison]], path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams.update(STYLE)
    figure = Figure(figsize=(7.5, 1 + 0.42 * len(workloads)), layout="constrained")
    axes = figure.subplots()
    every_ratio = [1.0]
    for number, (mode, mode_name) in enumerate(MODES.items()):
        places, ratios, labels = [], [], []
        for row, modes in enumerate(workloads.values()):
            if found := modes.get(mode):
                peer = found.fastest_peer()
                places.append(row + (number - (len(modes) - 1) / 2) * BAR)
                ratios.append(ratio := found.mean_ratio(peer))
                labels.append(f"{ratio:.{2 if ratio < 10 else 1}f}× {peer}")
        lengths = [ratio - 1 for ratio in ratios]
        axes.barh(places, lengths, 0.88 * BAR, left=1, color=COLOURS[mode], label=mode_name)
        for place, ratio, label in zip(places, ratios, labels, strict=True):
            axes.text(1.04 * max(ratio, 1), place, label, va="center", size=9)
        every_ratio += ratios

    axes.set_xscale("log")
    ticks = [0.5, 1, 2, 5, 10, 20, 50, 100]
    axes.set_xticks(ticks, [f"{tick}×" for tick in ticks])
    axes.set_xlim(0.95 * min(every_ratio), 2.2 * max(every_ratio))
    axes.set_xlabel("Skep's speed over the fastest peer's (geometric mean, log scale)")
    axes.set_yticks(range(len(workloads)), list(workloads))
    axes.set_ylim(len(workloads) - 0.4, -0.6)
    axes.axvline(1, color=INK, linewidth=1)
    axes.minorticks_off()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(MODES), frameon=False)
    figure.savefig(path, transparent=True, metadata={"Date": None, "Creator": None})
