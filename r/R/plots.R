# Base graphics for a quick look. The HTML report has the full set of charts.

plot.silvics_results <- function(x, top = 15, ...) {
  values <- as.data.frame(x, what = "importance")
  values <- values[!is.na(values$value) & !is.na(values$rank), ]
  if (nrow(values) == 0) {
    refuse("there are no importances to plot")
  }
  titles <- ifelse(is.na(values$loss), values$measure, paste0(values$measure, ", by ", values$loss))
  panels <- split(values, factor(titles, unique(titles)))
  lead <- panels[[c(grep("^permutation,", names(panels)), 1)[1]]]
  shown <- rev(utils::head(lead$predictor[order(lead$rank)], top))
  old <- graphics::par(mfrow = grDevices::n2mfrow(length(panels)), mar = c(4, 1, 1, 1))
  on.exit(graphics::par(old))
  for (title in names(panels)) {
    panel <- panels[[title]][match(shown, panels[[title]]$predictor), ]
    error <- do.call(pmax, c(panel[names(panel) %in% c("se", "mc_se")], 0, na.rm = TRUE))
    limits <- range(0, panel$value - error, panel$value + error, na.rm = TRUE)
    graphics::dotchart(panel$value, strtrim(shown, 20), xlim = limits, xlab = title, pch = 19, ...)
    graphics::segments(panel$value - error, seq_along(shown), panel$value + error)
  }
  invisible(x)
}

plot.silvics_forest <- function(x, ...) {
  plot(silvics_importance(x), ...)
  invisible(x)
}

plot.silvics_sweep <- function(x, ...) {
  rows <- as.data.frame(x)
  measures <- unique(rows$measure)
  old <- graphics::par(mfrow = grDevices::n2mfrow(length(measures)), mar = c(4, 4, 1, 1))
  on.exit(graphics::par(old))
  for (measure in measures) {
    own <- rows[rows$measure == measure, ]
    means <- tapply(own$mean, own[c("correlation", "predictor")], mean)
    graphics::matplot(
      as.double(rownames(means)),
      means,
      type = "b",
      pch = 1:4,
      lty = 1,
      xlab = "correlation",
      ylab = measure,
      ...
    )
    graphics::legend("left", colnames(means), col = 1:4, pch = 1:4, bty = "n")
  }
  invisible(x)
}
