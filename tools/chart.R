# Draws the README's chart from the table of vignettes/performance.Rmd. Run it from the project's root.
rows <- grep("^\\| `[a-z]+_\\w+` \\|", readLines("vignettes/performance.Rmd"), value = TRUE)
table <- read.table(text = gsub("`", "", rows), sep = "|", strip.white = TRUE)
ratios <- sort(stats::setNames(table$V9, table$V2))
places <- seq_along(ratios)

png("man/figures/ratios.png", width = 1400, height = 1100, res = 160)
par(mar = c(4, 11, 0.5, 1), las = 1)
plot(ratios, places,
  type = "n", log = "x", xlim = c(0.7, 16), yaxt = "n", bty = "n", ylab = "",
  xlab = "Times faster than the best of CuPy, PyTorch and JAX, on an H100"
)
axis(2, places, names(ratios), tick = FALSE, cex.axis = 0.85)
rect(1, places - 0.35, ratios, places + 0.35, col = ifelse(ratios < 1, "firebrick", "steelblue"), border = NA)
abline(v = 1)
text(ratios, places, sprintf(ifelse(ratios < 10, "%.2f", "%.1f"), ratios), pos = ifelse(ratios < 1, 2, 4), cex = 0.8)
invisible(dev.off())
