# From formulas and data frames to the columns that Rust takes.

as_frame <- function(x) {
  if (!is.matrix(x) && !is.data.frame(x)) {
    refuse("the predictors must be a data frame or a matrix")
  }
  if (is.data.frame(x)) {
    return(as.list(x))
  }
  names <- if (is.null(colnames(x))) sprintf("x%d", seq_len(ncol(x)) - 1L) else colnames(x)
  # Without this, each column would get its own copy of the row names.
  if (!is.null(rownames(x))) {
    rownames(x) <- NULL
  }
  names[!nzchar(names)] <- paste0("V", which(!nzchar(names)))
  stats::setNames(lapply(seq_len(ncol(x)), function(place) x[, place]), names)
}

# Converts one column. If the levels of an ordered factor are given as `order`, each value becomes
# its place among them.
as_column <- function(values, name, order = NULL) {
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
    return(list(kind = "dates", values = as.double(values)))
  }
  if (inherits(values, "POSIXt")) {
    return(list(kind = "dates", values = as.double(as.POSIXct(values)) / 86400))
  }
  if (inherits(values, "difftime")) {
    return(as.double(values, units = "days"))
  }
  if (is.numeric(values)) {
    return(as.double(values))
  }
  as_levels(values)
}

as_levels <- function(values) {
  levels <- if (is.factor(values)) levels(values) else unique(as.character(values))
  levels <- levels[!is.na(levels) & levels != ""]
  codes <- if (is.factor(values)) {
    match(levels(values), levels)[values]
  } else {
    match(as.character(values), levels)
  }
  list(kind = "levels", values = codes, levels = as_utf8(levels))
}

as_columns <- function(frame, orders = NULL) {
  names <- as_utf8(names(frame))
  orders <- as.list(orders)[match(names(frame), names(orders))]
  # Bare doubles go as they are, which matters with thousands of columns.
  bare <- vapply(frame, is.double, NA) & lengths(lapply(frame, attributes)) + lengths(orders) == 0
  frame[!bare] <- Map(as_column, frame[!bare], names[!bare], orders[!bare])
  stats::setNames(frame, names)
}

# Returns the expression `x` from a formula's list of offsets, which must be just offset(log(x)).
exposure_of <- function(offsets) {
  inner <- offsets[[1]][[2]]
  is_log <- is.call(inner) && identical(inner[[1]], quote(log)) && length(inner) == 2
  if (length(offsets) > 1 || !is_log) {
    refuse("the only offset that a forest takes is offset(log(exposure))")
  }
  inner[[2]]
}

# Returns the formula's terms as expressions, named as their columns will be. stats::terms() is slow
# on thousands of columns, so the plain `y ~ .` does without it.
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
  exposure <- if (length(offset) > 0) exposure_of(offset)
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

# Returns what a fit needs: the `columns`, the `options`, and the `recipe` by which the predictors
# of new data are made. `y` is the formula's data frame, or else the target.
prepare <- function(x, y, options, for_diagnosis = FALSE) {
  given <- if (inherits(x, "formula")) {
    from_formula(x, y, options, for_diagnosis)
  } else {
    from_frame(x, y, options)
  }
  named <- name_roles(given$frame, given$options)
  frame <- named$frame
  options <- named$options
  # The target and the clusters stay levels even if they are ordered.
  ordered <- Filter(is.ordered, frame[!names(frame) %in% c(options$target, options[["cluster"]])])
  recipe <- given$recipe
  recipe$orders <- lapply(ordered, levels)
  list(columns = as_columns(frame, recipe$orders), options = options, recipe = recipe)
}

# Evaluates the formula's terms, and adds any other column of `data` that has a role in the options.
from_formula <- function(formula, data, options, for_diagnosis) {
  data <- if (is.null(data)) list() else as_frame(data)
  if (anyDuplicated(names(data)) > 0) {
    refuse("two columns are named \"", names(data)[anyDuplicated(names(data))], "\"")
  }
  parsed <- read_formula(formula, data)
  frame <- evaluate(parsed$terms, data, environment(formula))
  with_roles <- unlist(Filter(is.character, options[setdiff(engine("column_roles"), "target")]))
  frame <- c(frame, data[setdiff(intersect(with_roles, names(data)), names(frame))])
  aside <- unlist(options[c("time", "coords", "cluster_on")], use.names = FALSE)
  aside <- setdiff(intersect(aside, names(data)), names(frame))
  if (for_diagnosis) {
    aside <- union(aside, left_out_of(formula, data[setdiff(names(data), names(frame))]))
  }
  frame <- c(frame, data[aside])
  options$drop <- union(options[["drop"]], if (length(aside) > 0) aside)
  options$target <- parsed$target
  if (!is.null(parsed$exposure)) {
    options$exposure <- parsed$exposure
  }
  computed <- Filter(is.call, parsed$terms[-1])
  computed[] <- Map(for_new_rows, frame[names(computed)], computed)
  target <- Filter(is.call, parsed$terms[1])
  recipe <- list()
  if (length(computed) > 0) {
    recipe <- list(terms = computed, environment = environment(formula))
  }
  if (length(target) > 0) {
    recipe$target <- replace(target, 1, list(for_new_rows(frame[[1]], target[[1]])))
    recipe$target_columns <- intersect(all.vars(target[[1]]), names(data))
    # The target's term does not keep the caller's variables, which saveRDS() would take along.
    recipe$environment <- if (length(computed) > 0) environment(formula) else globalenv()
  }
  list(frame = frame, options = options, recipe = recipe)
}

# Names the first plain columns of `unused` that may hold an id, a time or a place. A diagnosis
# looks there for rows that belong together.
left_out_of <- function(formula, unused) {
  most_kept <- 20
  is_plain <- function(values) {
    is_text <- is.character(values) && all(validEnc(values))
    is.null(dim(values)) &&
      (is.numeric(values) || is.factor(values) || is_text || inherits(values, c("Date", "POSIXct")))
  }
  subtracted <- "." %in% all.vars(formula[[3]])
  used <- all.vars(if (subtracted) formula[[2]] else formula)
  utils::head(setdiff(names(Filter(is_plain, unused)), used), most_kept)
}

from_frame <- function(x, y, options) {
  frame <- as_frame(x)
  if (!is.null(y)) {
    options$target <- if (is_column_name(y)) y else list(drop_frame(y))
  }
  if (is.null(options[["target"]])) {
    refuse("give a formula, or the target as y")
  }
  list(frame = frame, options = options, recipe = list())
}

is_column_name <- function(value) {
  is.character(value) && length(value) == 1
}

# Makes each role that was given as values a column of the frame, and names it in the options.
name_roles <- function(frame, options) {
  roles <- Filter(Negate(is.null), options[intersect(engine("column_roles"), names(options))])
  taken <- unlist(Filter(is_column_name, roles))
  for (role in names(Filter(Negate(is_column_name), roles))) {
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
  list(frame = frame, options = options)
}
