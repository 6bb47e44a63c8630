# Fitting, measuring, predicting and saving.

# Fits a forest in Rust, and returns an environment with a `pointer` to it. saveRDS() empties that
# pointer, so the environment also keeps the `job` and the `record` of the settings, from which the
# forest is restored. RDS files hold these names, so none of them can change.
new_handle <- function(prepared, for_diagnosis = FALSE, foreign = NULL) {
  options <- prepared$options
  job <- list(
    columns = prepared$columns,
    options = options[names(options) != "threads"],
    threads = options[["threads"]]
  )
  pointer <- do.call(engine, c("fit", job, list(for_diagnosis = for_diagnosis, foreign = foreign)))
  record <- engine("record", forest = pointer)
  list2env(list(job = job, pointer = pointer, record = record), parent = emptyenv())
}

# Returns the pointer to the forest in Rust, after restoring a forest that was saved and read.
pointer_of <- function(forest) {
  handle <- attr(forest, "handle")
  if (is.null(handle)) {
    refuse("this needs a forest fitted with silvics_forest(), which holds its data")
  }
  if (!engine("is_in_memory", forest = handle$pointer)) {
    # An RDS file of version 0.1 has no record.
    stored <- list(model = attr(forest, "model"), record = handle$record)
    handle$pointer <- do.call(engine, c("restore", handle$job, stored))
  }
  handle$pointer
}

examine <- function(pointer, command, options, threads) {
  as_results(engine(
    "examine",
    forest = pointer,
    command = command,
    options = options,
    threads = threads
  ))
}

examine_forest <- function(forest, command, options) {
  threads <- if (is.null(options[["threads"]])) {
    attr(forest, "handle")$job$threads
  } else {
    options$threads
  }
  handle <- attr(forest, "handle")
  pointer <- pointer_of(forest)
  test <- if (is.null(options[["test"]])) {
    handle$test
  } else {
    test_columns(options$test, handle, attr(forest, "recipe"))
  }
  options <- as_options(options[!names(options) %in% c("threads", "test")])
  examine(scored_on(test, pointer, threads), command, options, threads)
}

# Converts a test table as the training data was converted. It is a data frame that has the target,
# or a list of the predictors and the target. It gives NULL if there is none.
test_columns <- function(test, handle, recipe) {
  if (is.null(test)) {
    return(NULL)
  }
  job <- handle$job
  is_pair <- is.list(test) && !is.data.frame(test) && length(test) == 2
  data <- as_frame(if (is_pair) test[[1]] else test)
  # A variable of the caller's must not stand in for a target that the test table lacks.
  absent <- setdiff(if (!is_pair) recipe$target_columns, names(data))
  if (length(absent) > 0) {
    refuse("the test table has no column \"", absent[1], "\"")
  }
  terms <- c(recipe$terms, if (!is_pair) recipe[["target"]])
  if (length(terms) > 0) {
    data[names(terms)] <- evaluate(terms, data, recipe$environment)
  }
  if (is_pair) {
    data[[job$options$target]] <- drop_frame(test[[2]])
  }
  needed <- setdiff(names(job$columns), job$options[["drop"]])
  as_columns(data[tolower(names(data)) %in% tolower(needed)], recipe$orders)
}

# Returns a pointer to the same forest, to be scored on the `test` columns if there are any.
scored_on <- function(test, pointer, threads) {
  if (is.null(test)) {
    return(pointer)
  }
  engine("with_test", forest = pointer, columns = test, threads = threads)
}

as_forest <- function(handle, recipe, test = NULL) {
  warn(engine("warnings", forest = handle$pointer))
  handle$test <- test_columns(test, handle, recipe)
  threads <- handle$job$threads
  results <- examine(scored_on(handle$test, handle$pointer, threads), "fit", list(), threads)
  structure(
    results,
    handle = handle,
    model = engine("model", forest = handle$pointer),
    recipe = recipe,
    class = c("silvics_forest", class(results), "silvics_model")
  )
}

silvics_forest <- function(x = formula, data = NULL, ..., y = NULL, formula = NULL, test = NULL) {
  prepared <- prepare(x, if (is.null(y)) data else y, as_options(list(...)))
  as_forest(new_handle(prepared), prepared$recipe, test)
}

silvics_importance <- function(forest, measure = NULL, ...) {
  if (!inherits(forest, "silvics_model")) {
    refuse("give a forest fitted with silvics_forest()")
  }
  examine_forest(forest, "importance", list(measure = measure, ...))
}

diagnose <- function(x, ...) {
  # diagnose(formula = y ~ x, ...) leaves nothing to dispatch on.
  if (missing(x)) {
    return((function(formula = NULL, ...) diagnose.formula(formula, ...))(...))
  }
  UseMethod("diagnose")
}

diagnose.default <- function(x, y = NULL, ..., test = NULL) {
  options <- split_options(list(...))
  prepared <- prepare(x, y, options$fit, for_diagnosis = TRUE)
  handle <- new_handle(prepared, for_diagnosis = TRUE)
  threads <- handle$job$threads
  pointer <- scored_on(test_columns(test, handle, prepared$recipe), handle$pointer, threads)
  examine(pointer, "diagnose", options$measures, threads)
}

diagnose.formula <- function(x, data = NULL, ...) {
  diagnose.default(x, data, ...)
}

diagnose.silvics_forest <- function(x, newdata = NULL, ..., test = newdata) {
  examine_forest(x, "diagnose", list(test = test, ...))
}

# Makes the columns that the model needs, computing the formula's terms as they were for the fit.
input_columns <- function(object, newdata, type) {
  recipe <- attr(object, "recipe")
  about <- engine("describe", model = attr(object, "model"))
  data <- as_frame(newdata)
  exposure <- stats::na.omit(about$exposure)
  if (type == "rate" && length(exposure) == 0) {
    refuse("a rate needs a forest fitted with an exposure")
  }
  terms <- recipe$terms[type != "rate" | !names(recipe$terms) %in% exposure]
  if (length(terms) > 0) {
    data[names(terms)] <- evaluate(terms, data, recipe$environment)
  }
  if (type == "rate") {
    data[[exposure]] <- rep(1, NROW(newdata))
  }
  is_needed <- tolower(names(data)) %in% tolower(c(about$predictors, exposure))
  as_columns(data[is_needed], recipe$orders)
}

# Turns the predictions from Rust into a vector, a factor or a matrix of probabilities.
as_predictions <- function(rows, type) {
  missing_as_na <- function(values) replace(values, is.nan(values), NA)
  if (length(rows$classes) == 0) {
    if (type == "prob") {
      refuse("the forest predicts numbers, not classes")
    }
    return(missing_as_na(rows$predictions))
  }
  if (type == "response") {
    return(factor(rows$classes[rows$predictions + 1], rows$classes))
  }
  matrix(
    missing_as_na(rows$probabilities),
    ncol = length(rows$classes),
    byrow = TRUE,
    dimnames = list(NULL, rows$classes)
  )
}

predict.silvics_model <- function(
  object,
  newdata = NULL,
  type = c("response", "prob", "rate"),
  threads = NULL,
  ...
) {
  chkDots(...)
  type <- match.arg(type)
  if (is.null(newdata) && type == "rate") {
    refuse("a rate needs newdata")
  }
  rows <- if (is.null(newdata)) {
    engine("oob", forest = pointer_of(object))
  } else {
    columns <- input_columns(object, newdata, type)
    engine("predict", model = attr(object, "model"), columns = columns, threads = threads)
  }
  warn(rows$warnings)
  as_predictions(rows, type)
}

print.silvics_model <- function(x, ...) {
  about <- engine("describe", model = attr(x, "model"))
  cat("A silvics model of", about$trees, "trees that predicts", encodeString(about$target), "\n")
  invisible(x)
}

silvics_save <- function(forest, file) {
  if (!inherits(forest, "silvics_model")) {
    refuse("give a forest fitted with silvics_forest()")
  }
  if (length(attr(forest, "recipe")$orders) + length(attr(forest, "recipe")$terms) > 0) {
    refuse(
      "a model file cannot hold ordered factors or computed terms; ",
      "make them plain columns, or use saveRDS()"
    )
  }
  if (!is.character(file) || length(file) != 1 || is.na(file)) {
    refuse("give one file name")
  }
  engine("save", model = attr(forest, "model"), file = as_utf8(path.expand(file)))
  invisible(file)
}

silvics_load <- function(file) {
  if (!file.exists(file)) {
    refuse("there is no file ", file)
  }
  bytes <- readBin(file, "raw", file.size(file))
  if (identical(bytes[1], charToRaw("{"))) {
    json <- as_utf8(rawToChar(bytes))
    # This stops now, rather than on first use, if the JSON is not a result.
    engine("render", json = json, form = "screen")
    return(as_results(json))
  }
  # This stops if the bytes are not a model.
  engine("describe", model = bytes)
  structure(list(), model = bytes, class = "silvics_model")
}
