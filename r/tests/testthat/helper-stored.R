# The forests that are kept as RDS files in fixtures/, and the figures that each must keep. The
# fixtures of a version are written once, by write_fixtures() with that version installed.

# Every forest is tuned by default, and has factors and blanks among its predictors.
stored_forests <- function(data) {
  training <- data[1:300, ]
  list(
    classes = silvics_forest(Status ~ ., training, trees = 30, class_weight = c(bad = 2)),
    numbers = silvics_forest(Price ~ ., training, trees = 20, no_replace = TRUE),
    rate = silvics_forest(Seniority ~ ., training, trees = 40, exposure = "Age", cluster = "Amount")
  )
}

# The predictions for new rows, the OOB losses and the permutation importances.
stored_figures <- function(forest, data) {
  type <- if (is.null(forest$oob$classes)) "response" else "prob"
  results <- silvics_importance(forest, "permutation")
  list(
    predictions = predict(forest, data[301:340, ], type = type),
    oob = as.data.frame(results, what = "performance")[c("metric", "value")],
    permutation = as.data.frame(results)[c("predictor", "value")]
  )
}

write_fixtures <- function(version, data) {
  forests <- stored_forests(data)
  file <- function(part) file.path("fixtures", paste0(version, "-", part, ".rds"))
  saveRDS(forests, file("forests"), compress = "xz")
  saveRDS(lapply(forests, stored_figures, data), file("figures"))
}
