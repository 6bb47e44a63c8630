# Taking over the trees and bags of a ranger or randomForest fit.

lacks_bags <- "the fit lacks its trees or its bags; fit it again with keep.inbag = TRUE and "

# The formula may be written out, quoted, or held by a global variable. A wrong guess does no harm,
# since the target is checked against the leaves.
formula_of <- function(call) {
  given <- if (is.null(call[["formula"]])) call[[2]] else call[["formula"]]
  if (is.name(given)) {
    given <- get0(as.character(given), globalenv())
  }
  if (is.character(given) && length(given) == 1 && grepl("~", given, fixed = TRUE)) {
    given <- str2lang(given)
  }
  is_formula <- function(part) is.call(part) && identical(part[[1]], quote(`~`))
  Find(is_formula, c(list(given), as.list(call)))
}

# Returns the name and the values of the target. Unless `y` is given, the call of the fit names it.
target_of <- function(fit, data, y) {
  if (!is.null(y)) {
    return(list(name = "y", values = y))
  }
  formula <- formula_of(fit$call)
  named <- c(fit[["dependent.variable.name"]], fit$call[["dependent.variable.name"]])
  term <- if (!is.null(fit[["terms"]])) {
    fit$terms[[2]]
  } else if (!is.null(formula)) {
    formula[[2]]
  } else if (is.character(named[[1]])) {
    as.name(named[[1]])
  }
  if (is.null(term)) {
    if (is.null(fit[["y"]])) {
      refuse("the fit does not name its target; give it as y")
    }
    return(list(name = "y", values = fit[["y"]]))
  }
  name <- if (is.name(term)) as.character(term) else deparse1(term)
  list(name = name, values = evaluate(stats::setNames(list(term), name), data, globalenv())[[1]])
}

# `factors` has a coding and levels for each predictor that the package split as a factor.
adopt <- function(data, target, factors, foreign, options) {
  absent <- setdiff(names(factors), names(data))
  if (length(absent) > 0) {
    refuse("the data lacks the forest's predictor \"", absent[1], "\"")
  }
  frame <- Map(
    function(values, factor) if (is.null(factor)) as.double(values) else as.character(values),
    data[names(factors)],
    factors
  )
  name <- make.unique(c(names(frame), target$name))[length(frame) + 1]
  frame[[name]] <- if (length(foreign$classes) > 0) as.character(target$values) else target$values
  options <- c(
    options,
    target = name,
    task = if (length(foreign$classes) > 0) "classification" else "regression"
  )
  in_utf8 <- function(factor) {
    if (is.null(factor)) {
      list(coding = "none")
    } else {
      list(coding = factor$coding, levels = as_utf8(factor$levels))
    }
  }
  foreign$factors <- unname(lapply(factors, in_utf8))
  foreign$classes <- as_utf8(foreign$classes)
  new_handle(list(columns = as_columns(frame), options = options), foreign = foreign)
}

diagnose_adopted <- function(adopt_fit, fit, data, y, options) {
  if (!is.null(options[["test"]])) {
    refuse("test needs a forest fitted with silvics_forest()")
  }
  options <- split_options(options)
  fixed <- setdiff(names(options$fit), c("threads", "seed", "positive"))
  if (length(fixed) > 0) {
    refuse(fixed[1], " cannot be changed once the forest is fitted")
  }
  handle <- adopt_fit(fit, as_frame(data), y, options$fit)
  examine(handle$pointer, "diagnose", options$measures, handle$job$threads)
}

# nolint start: object_name_linter.
diagnose.ranger <- function(x, data, y = NULL, ...) {
  diagnose_adopted(adopt_ranger, x, data, y, list(...))
}

diagnose.randomForest <- function(x, data, y = NULL, ...) {
  diagnose_adopted(adopt_random_forest, x, data, y, list(...))
}
# nolint end

ranger_tree <- function(tree, fit, codes) {
  forest <- fit$forest
  children <- forest$child.nodeIDs[[tree]]
  values <- forest$split.values[[tree]]
  if (fit$treetype == "Classification") {
    values <- match(values, codes) - 1
  }
  if (fit$treetype == "Probability estimation") {
    shares <- forest$terminal.class.counts[[tree]]
    shares[lengths(shares) == 0] <- list(numeric(length(codes)))
    values <- unlist(shares)
  }
  # Newer versions list the child that takes blanks; without one, blanks go left.
  blank_child <- if (length(children) > 2) children[[3]][seq_along(children[[1]])] else 0
  list(
    left = as.integer(children[[1]]),
    right = as.integer(children[[2]]),
    predictor = as.integer(forest$split.varIDs[[tree]]),
    threshold = forest$split.values[[tree]],
    blank_left = as.integer(is.na(blank_child) | blank_child == 0 | blank_child == children[[1]]),
    values = as.double(values),
    counts = as.integer(fit$inbag.counts[[tree]])
  )
}

# Returns the labels of the classes, in the order of ranger's codes for them.
ranger_classes <- function(forest, target) {
  codes <- forest$class.values
  if (!is.null(forest$levels)) {
    return(forest$levels[codes])
  }
  as.character(if (is.logical(target$values)) as.logical(codes) else codes)
}

# Returns, for each predictor, its coding and levels if it is a factor, and otherwise NULL.
ranger_factors <- function(forest, data) {
  names <- forest$independent.variable.names
  lapply(stats::setNames(seq_along(names), names), function(place) {
    values <- data[[names[place]]]
    if (!is.factor(values) && !is.character(values)) {
      return(NULL)
    }
    levels <- forest$covariate.levels[[place]]
    list(
      coding = if (forest$is.ordered[place]) "ordered" else "right_bits",
      levels = if (is.null(levels)) levels(as.factor(values)) else levels
    )
  })
}

# Says what the leaves hold, which decides how the data can be checked against them.
ranger_leaves <- function(fit) {
  if (!is.null(fit$call[["class.weights"]])) {
    return("other")
  }
  if (fit$treetype == "Classification") "votes" else "means"
}

# Returns the options of a silvics forest like `fit`, for the experiments that refit.
ranger_options <- function(fit) {
  options <- list(
    mtry = fit$mtry,
    min_split = max(fit$min.node.size) + 1,
    no_replace = isFALSE(fit$replace),
    sample_fraction = min(1, mean(fit$inbag.counts[[1]]))
  )
  if (isTRUE(fit[["max.depth"]] > 0)) {
    options$max_depth <- fit$max.depth
  }
  if (is.numeric(fit$call[["min.bucket"]])) {
    options$min_leaf <- fit$call[["min.bucket"]]
  }
  options
}

adopt_ranger <- function(fit, data, y, options) {
  forest <- fit$forest
  if (is.null(forest) || is.null(fit$inbag.counts)) {
    refuse(lacks_bags, "write.forest = TRUE")
  }
  if (fit$treetype == "Survival" || identical(fit$importance.mode, "impurity_corrected")) {
    refuse("a survival forest cannot be diagnosed, nor one grown for \"impurity_corrected\"")
  }
  target <- target_of(fit, data, y)
  foreign <- list(
    package = "ranger",
    classes = ranger_classes(forest, target),
    leaves = ranger_leaves(fit),
    trees = lapply(seq_len(fit$num.trees), ranger_tree, fit, forest$class.values)
  )
  adopt(data, target, ranger_factors(forest, data), foreign, c(ranger_options(fit), options))
}

random_forest_tree <- function(tree, fit) {
  forest <- fit$forest
  nodes <- seq_len(forest$ndbigtree[tree])
  votes <- fit$type == "classification"
  children <- if (votes) {
    forest$treemap[nodes, , tree]
  } else {
    c(forest$leftDaughter[nodes, tree], forest$rightDaughter[nodes, tree])
  }
  children <- matrix(as.integer(children) - 1L, ncol = 2) * (forest$nodestatus[nodes, tree] != -1)
  list(
    left = children[, 1],
    right = children[, 2],
    predictor = as.integer(forest$bestvar[nodes, tree]) - 1L,
    threshold = as.double(forest$xbestsplit[nodes, tree]),
    blank_left = integer(length(nodes)),
    values = as.double(forest$nodepred[nodes, tree] - votes),
    counts = as.integer(fit$inbag[, tree])
  )
}

# The next three functions do for randomForest what those of the same names do for ranger.
random_forest_factors <- function(fit, data) {
  factor_of <- function(name, levels, count) {
    if (is.character(levels)) {
      return(list(coding = if (count > 1) "left_bits" else "ordered", levels = levels))
    }
    if (is.character(data[[name]])) list(coding = "ordered", levels = sort(unique(data[[name]])))
  }
  Map(factor_of, rownames(fit$importance), fit$forest$xlevels, fit$forest$ncat)
}

random_forest_leaves <- function(fit) {
  if (!is.null(fit$call[["classwt"]]) || !is.null(fit$call[["weights"]])) {
    return("other")
  }
  if (fit$type == "classification") "votes" else "mostly_means"
}

random_forest_options <- function(fit) {
  node_size <- fit$call[["nodesize"]]
  if (!is.numeric(node_size)) {
    node_size <- if (fit$type == "classification") 1 else 5
  }
  list(
    mtry = fit$mtry,
    min_split = node_size + 1,
    no_replace = max(fit$inbag) == 1,
    sample_fraction = min(1, mean(fit$inbag[, 1]))
  )
}

adopt_random_forest <- function(fit, data, y, options) {
  forest <- fit$forest
  if (is.null(forest) || is.null(fit$inbag)) {
    refuse(lacks_bags, "keep.forest = TRUE")
  }
  if (fit$type == "unsupervised" || !is.null(fit[["coefs"]]) || length(unique(forest$cutoff)) > 1) {
    refuse("an unsupervised forest cannot be diagnosed, nor one with corr.bias or a cutoff")
  }
  if (inherits(fit$na.action, c("omit", "exclude")) && length(data[[1]]) > nrow(fit$inbag)) {
    data <- lapply(data, `[`, -fit$na.action)
  }
  target <- target_of(fit, data, y)
  if (fit$type == "regression" && !isTRUE(all.equal(as.double(target$values), as.double(fit$y)))) {
    refuse("this is not the data that the forest was fitted to: its target differs")
  }
  foreign <- list(
    package = "randomForest",
    classes = as.character(fit$classes),
    leaves = random_forest_leaves(fit),
    trees = lapply(seq_len(fit$ntree), random_forest_tree, fit)
  )
  factors <- random_forest_factors(fit, data)
  adopt(data, target, factors, foreign, c(random_forest_options(fit), options))
}
