# Fitting, measuring, predicting and saving.

# The forest itself lives in Rust, and is grown again from `job` if saveRDS has emptied its pointer.
new_handle <- function(prepared, for_diagnosis = FALSE, foreign = NULL) {
  options <- prepared$options
  job <- list(
    columns = prepared$columns,
    options = options[names(options) != "threads"],
    threads = options[["threads"]],
    for_diagnosis = for_diagnosis,
    foreign = foreign
  )
  list2env(list(job = job, pointer = do.call(engine, c("fit", job))), parent = emptyenv())
}

pointer_of <- function(forest) {
  handle <- attr(forest, "handle")
  if (is.null(handle)) {
    refuse("this needs a forest fitted with silvics_forest(), which holds its data")
  }
  if (!engine("is_alive", forest = handle$pointer)) {
    pointer <- do.call(engine, c("fit", handle$job))
    if (!identical(engine("model", forest = pointer), attr(forest, "model"))) {
      refuse(
        "this version of silvics grows another forest from the data; ",
        "it still predicts, but fit it anew"
      )
    }
    handle$pointer <- pointer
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
  examine(pointer_of(forest), command, as_options(options[names(options) != "threads"]), threads)
}

as_forest <- function(handle, recipe) {
  warn(engine("warnings", forest = handle$pointer))
  results <- examine(handle$pointer, "fit", list(), handle$job$threads)
  structure(
    results,
    handle = handle,
    model = engine("model", forest = handle$pointer),
    recipe = recipe,
    class = c("silvics_forest", class(results), "silvics_model")
  )
}

silvics_forest <- function(x = formula, data = NULL, ..., y = NULL, formula = NULL) {
  prepared <- prepare(x, if (is.null(y)) data else y, as_options(list(...)))
  as_forest(new_handle(prepared), prepared$recipe)
}

silvics_importance <- function(forest, measure = NULL, ...) {
  if (!inherits(forest, "silvics_model")) {
    refuse("give a forest fitted with silvics_forest()")
  }
  examine_forest(forest, "importance", list(measure = measure, ...))
}

diagnose <- function(x, ...) {
  if (missing(x)) {
    return((function(formula = NULL, ...) diagnose.formula(formula, ...))(...))
  }
  UseMethod("diagnose")
}

diagnose.default <- function(x, y = NULL, ...) {
  options <- split_options(list(...))
  handle <- new_handle(prepare(x, y, options$fit), for_diagnosis = TRUE)
  examine(handle$pointer, "diagnose", options$measures, handle$job$threads)
}

diagnose.formula <- function(x, data = NULL, ...) {
  diagnose.default(x, data, ...)
}

diagnose.silvics_forest <- function(x, ...) {
  examine_forest(x, "diagnose", list(...))
}

predict_new <- function(object, newdata, type, threads) {
  model <- attr(object, "model")
  recipe <- attr(object, "recipe")
  about <- engine("describe", model = model)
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
  columns <- as_columns(
    data[tolower(names(data)) %in% tolower(c(about$inputs, exposure))],
    recipe$orders
  )
  rows <- engine(
    "predict",
    model = model,
    columns = columns,
    threads = threads
  )
  warn(rows$warnings)
  rows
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
    predict_new(object, newdata, type, threads)
  }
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
    engine("render", json = json, form = "screen")
    return(as_results(json))
  }
  engine("describe", model = bytes)
  structure(list(), model = bytes, class = "silvics_model")
}
