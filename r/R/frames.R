# From formulas and data frames to the columns that Rust takes.

as_frame <- function(x) {
  if (!is.matrix(x) && !is.data.frame(x)) {
    refuse("the predictors must be a data frame or a matrix")
  }
  if (is.data.frame(x)) {
    return(as.list(x))
  }
  names <- if (is.null(colnames(x))) sprintf("x%d", seq_len(ncol(x)) - 1L) else colnames(x)
  # Each column would get a copy of the row names.
  if (!is.null(rownames(x))) {
    rownames(x) <- NULL
  }
  names[!nzchar(names)] <- paste0("V", which(!nzchar(names)))
  stats::setNames(lapply(seq_len(ncol(x)), function(place) x[, place]), names)
}

# An ordered factor is a number, by its place among `order`, unless it is the target.
as_column <- function(values, name, order = NULL) {
  column <- function(kind, values, ...) list(kind = kind, values = values, ...)
  if (NCOL(values) != 1 || (is.list(values) && !inherits(values, "POSIXlt"))) {
    refuse("column \"", name, "\" holds a list or several columns")
  }
  if (!is.null(order)) {
    places <- match(as.character(values), order)
    unknown <- as.character(values)[is.na(places) & !is.na(values)]
    if (length(unknown) > 0) {
      refuse("the ordered factor \"", name, "\" has no level \"", unknown[1], "\"")
    }
    return(as.double(places))
  }
  if (inherits(values, "Date")) {
    return(column("dates", as.double(values)))
  }
  if (inherits(values, "POSIXt")) {
    return(column("dates", as.double(as.POSIXct(values)) / 86400))
  }
  if (inherits(values, "difftime")) {
    return(as.double(values, units = "days"))
  }
  if (is.numeric(values)) {
    return(as.double(values))
  }

  levels <- if (is.factor(values)) levels(values) else unique(as.character(values))
  levels <- levels[!is.na(levels) & levels != ""]
  codes <- if (is.factor(values)) {
    match(levels(values), levels)[values]
  } else {
    match(as.character(values), levels)
  }
  column("levels", codes, levels = as_utf8(levels))
}

as_columns <- function(frame, orders = NULL) {
  names <- as_utf8(names(frame))
  orders <- as.list(orders)[match(names(frame), names(orders))]
  # Bare doubles go as they are, which matters with thousands of columns.
  bare <- vapply(frame, is.double, NA) & lengths(lapply(frame, attributes)) + lengths(orders) == 0
  frame[!bare] <- Map(as_column, frame[!bare], names[!bare], orders[!bare])
  stats::setNames(frame, names)
}

# The predictors as expressions, named as their columns will be. The formula's own machinery is slow
# on thousands of columns, so the plain `y ~ .` goes round it.
read_formula <- function(formula, data) {
  if (length(formula) != 3) {
    refuse("the formula needs a target on its left")
  }
  offset <- NULL
  if (identical(formula[[3]], quote(.))) {
    terms <- lapply(setdiff(names(data), all.vars(formula[[2]])), as.name)
  } else {
    parsed <- stats::terms(formula, data = as.data.frame(data, optional = TRUE))
    if (any(attr(parsed, "order") > 1)) {
      refuse("a forest finds interactions itself; join the terms with +")
    }
    terms <- lapply(attr(parsed, "term.labels"), str2lang)
    offset <- as.list(attr(parsed, "variables"))[attr(parsed, "offset") + 1]
  }
  exposure <- NULL
  if (length(offset) > 0) {
    inner <- offset[[1]][[2]]
    if (
      length(offset) > 1 ||
        !is.call(inner) ||
        !identical(inner[[1]], quote(log)) ||
        length(inner) != 2
    ) {
      refuse("the only offset that a forest takes is offset(log(exposure))")
    }
    exposure <- inner[[2]]
  }
  terms <- c(formula[[2]], terms, exposure)
  names(terms) <- vapply(
    terms,
    function(term) if (is.name(term)) as.character(term) else deparse1(term),
    ""
  )
  list(
    terms = terms[!duplicated(names(terms))],
    target = names(terms)[1],
    exposure = if (!is.null(exposure)) names(terms)[length(terms)]
  )
}

evaluate <- function(terms, data, environment) {
  absent <- setdiff(names(terms)[vapply(terms, is.name, NA)], names(data))
  absent <- absent[!vapply(absent, exists, NA, envir = environment, mode = "numeric")]
  if (length(absent) > 0) {
    refuse("no column is named \"", absent[1], "\"")
  }
  lapply(terms, eval, envir = list2env(data, parent = environment))
}

# A term such as scale(x) must keep the training data's centre when it meets new rows.
for_new_rows <- function(values, term) {
  if (deparse1(term[[1]]) %in% c("scale", "base::scale")) {
    term <- match.call(scale, term)
    term[[1]] <- quote(scale)
  }
  stats::makepredictcall(values, term)
}

drop_frame <- function(values) {
  if (is.data.frame(values) && ncol(values) == 1) values[[1]] else values
}

# What a fit needs: the columns, the options, and how to make the predictors of new data.
prepare <- function(x, y, options) {
  recipe <- list()
  if (inherits(x, "formula")) {
    data <- if (is.null(y)) list() else as_frame(y)
    if (anyDuplicated(names(data)) > 0) {
      refuse("two columns are named \"", names(data)[anyDuplicated(names(data))], "\"")
    }
    parsed <- read_formula(x, data)
    roles <- unlist(Filter(is.character, options[c("weight", "exposure", "cluster")]))
    frame <- evaluate(parsed$terms, data, environment(x))
    frame <- c(frame, data[setdiff(intersect(roles, names(data)), names(frame))])
    options$target <- parsed$target
    if (!is.null(parsed$exposure)) {
      options$exposure <- parsed$exposure
    }
    computed <- Filter(is.call, parsed$terms[-1])
    computed[] <- Map(for_new_rows, frame[names(computed)], computed)
    recipe <- list(terms = computed, environment = environment(x))
    if (length(recipe$terms) == 0) recipe <- list()
  } else {
    frame <- as_frame(x)
    if (!is.null(y)) {
      options$target <- if (is.character(y) && length(y) == 1) y else list(drop_frame(y))
    }
    if (is.null(options[["target"]])) refuse("give a formula, or the target as y")
  }
  roles <- options[intersect(c("target", "weight", "exposure", "cluster"), names(options))]
  named <- vapply(roles, function(own) is.null(own) || (is.character(own) && length(own) == 1), NA)
  taken <- unlist(roles[named])
  for (role in names(roles)[!named]) {
    values <- roles[[role]]
    values <- if (is.list(values)) values[[1]] else values
    # Values that are a column of the data give it their role, so that it is no predictor too.
    name <- setdiff(names(frame)[vapply(frame, identical, NA, values)], taken)[1]
    if (is.na(name)) {
      name <- make.unique(c(names(frame), if (role == "target") "y" else role))[length(frame) + 1]
      frame[[name]] <- values
    }
    options[[role]] <- name
    taken <- c(taken, name)
  }
  ordered <- Filter(is.ordered, frame[!names(frame) %in% c(options$target, options[["cluster"]])])
  recipe$orders <- lapply(ordered, levels)
  list(columns = as_columns(frame, recipe$orders), options = options, recipe = recipe)
}
