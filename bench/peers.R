# The R peers. `Rscript peers.R JOB ARGUMENTS...` prints what the job measured, as JSON.

seconds <- function(work) {
  timings <- numeric()
  while (length(timings) < 5 && sum(timings) < 1) {
    start <- Sys.time()
    work()
    timings <- c(timings, as.double(Sys.time() - start, units = "secs"))
  }
  min(timings)
}

read_table <- function(path) {
  read.csv(path, stringsAsFactors = TRUE, na.strings = "")
}

read_problem <- function(path, trees, mtry, leaf) {
  table <- read_table(path)
  sizes <- list(trees = as.integer(trees), mtry = as.integer(mtry), min_leaf = as.integer(leaf))
  c(list(x = as.matrix(table[names(table) != "y"]), y = table$y), sizes)
}

grow_ranger <- function(job, ...) {
  ranger::ranger(
    x = job$x, y = job$y, num.trees = job$trees, mtry = job$mtry, min.node.size = 1,
    min.bucket = job$min_leaf, num.threads = 2, seed = 104729, verbose = FALSE, ...
  )
}

time_forests <- function(...) {
  job <- read_problem(...)
  theirs <- ours <- NULL
  ranger <- function(importance) theirs <<- grow_ranger(job, importance = importance)
  silvics <- function() {
    ours <<- do.call(silvics::silvics_forest, c(job, threads = 2))
  }
  list(
    ranger = list(
      fit = seconds(function() ranger("none")),
      permutation = seconds(function() ranger("permutation")),
      loss = theirs$prediction.error
    ),
    silvics = list(
      fit = seconds(silvics),
      permutation = seconds(function() silvics::silvics_importance(silvics())),
      loss = ours$performance[[if (is.factor(job$y)) "error" else "mse"]]$value
    )
  )
}

# ranger with its own handling of factors and blanks.
time_native <- function(path, trees, mtry, leaf) {
  job <- read_problem(path, trees, mtry, leaf)
  table <- read_table(path)
  job$x <- table[names(table) != "y"]
  seconds(function() {
    grow_ranger(job, importance = "permutation", respect.unordered.factors = "order")
  })
}

time_interface <- function(path, trees, leaf, ...) {
  table <- read_table(path)
  sizes <- list(trees = as.integer(trees), min_leaf = as.integer(leaf), threads = 2)
  fit <- function() do.call(silvics::silvics_forest, c(list(y ~ ., table), sizes))
  forest <- fit()
  result <- silvics::silvics_importance(forest)
  measure <- function(name) function() silvics::silvics_importance(fit(), name)
  jobs <- list(
    fit = fit,
    predict = function() predict(forest, table, threads = 2),
    compare = function() silvics::silvics_compare(result, result),
    diagnose = function() silvics::diagnose(y ~ ., table, threads = 2)
  )
  lapply(c(jobs, sapply(c(...), measure)), seconds)
}

fit_once <- function(...) {
  grow_ranger(read_problem(...))$prediction.error
}

time_prediction <- function(...) {
  job <- read_problem(...)
  forest <- grow_ranger(job)
  list(
    seconds = seconds(function() predict(forest, job$x, num.threads = 2, verbose = FALSE)),
    bytes = as.double(object.size(forest$forest))
  )
}

# ranger's defaults. The rows that `held_out` marks are predicted from the others.
predict_held_out <- function(path) {
  table <- read_table(path)
  columns <- names(table) != "held_out"
  forest <- ranger::ranger(
    y ~ ., table[table$held_out == 0, columns],
    probability = is.factor(table$y), num.threads = 2, seed = 1, verbose = FALSE
  )
  predict(forest, table[table$held_out == 1, ], num.threads = 2)$predictions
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
