# The R peers. `Rscript peers.R JOB ARGUMENTS...` prints what the job measured, as JSON.

seconds <- function(work) {
  timings <- numeric()
  while (length(timings) < 5 && sum(timings) < 3) {
    timings <- c(timings, system.time(work())[["elapsed"]])
  }
  min(timings)
}

read_table <- function(path) {
  read.csv(path, stringsAsFactors = TRUE, na.strings = "")
}

time_ranger <- function(path, trees, mtry, leaf) {
  table <- read_table(path)
  x <- as.matrix(table[names(table) != "y"])
  forest <- NULL
  grow <- function(importance) {
    forest <<- ranger::ranger(
      x = x, y = table$y, num.trees = as.integer(trees), mtry = as.integer(mtry),
      min.node.size = 1, min.bucket = as.integer(leaf), importance = importance,
      num.threads = 2, seed = 104729, verbose = FALSE
    )
  }
  list(
    fit = seconds(function() grow("none")),
    permutation = seconds(function() grow("permutation")),
    loss = forest$prediction.error
  )
}

# Seconds per tree for conditional importance.
time_party <- function(path, trees) {
  controls <- party::cforest_unbiased(ntree = as.integer(trees), mtry = 3)
  forest <- party::cforest(y ~ ., read_table(path), controls = controls)
  seconds(function() party::varimp(forest, conditional = TRUE)) / as.integer(trees)
}

# Only the fits of the correlation experiment, without any permutation.
time_sweep <- function(fits) {
  seconds(function() {
    for (fit in seq_len(as.integer(fits))) {
      x <- matrix(rnorm(3000), ncol = 3)
      x[, 2] <- 0.6 * x[, 1] + 0.8 * x[, 2]
      randomForest::randomForest(x, 1 + 2 * x[, 1] - 2 * x[, 3] + rnorm(1000))
    }
  })
}

arguments <- commandArgs(trailingOnly = TRUE)
measured <- do.call(arguments[1], as.list(arguments[-1]))
cat(jsonlite::toJSON(measured, auto_unbox = TRUE, digits = NA))
