complete <- na.omit(read.csv(credit_file, stringsAsFactors = TRUE))[1:600, ]
complete$Job <- as.ordered(complete$Job)

adopted <- function(adopt_fit, fit, data = complete) {
  as_forest(adopt_fit(fit, as_frame(data), NULL, list(threads = 2)), list())
}

test_that("a ranger fit keeps its predictions and its OOB loss", {
  for (factors in c("ignore", "order", "partition")) {
    grow <- function(target, ...) {
      ranger::ranger(
        dependent.variable.name = target,
        data = complete,
        num.trees = 41,
        keep.inbag = TRUE,
        respect.unordered.factors = factors,
        num.threads = 2,
        seed = 3,
        ...
      )
    }
    adopted_as <- function(fit, target) {
      fit$dependent.variable.name <- target
      adopted(adopt_ranger, fit)
    }
    fit <- grow("Price")
    forest <- adopted_as(fit, "Price")
    expect_equal(predict(forest, complete), predict(fit, complete)$predictions, tolerance = 1e-9)
    expect_equal(forest$performance$mse$value, fit$prediction.error, tolerance = 1e-9)

    for (target in c("Status", "Marital")) {
      fit <- grow(target, probability = TRUE)
      ours <- predict(adopted_as(fit, target), type = "prob")
      expect_equal(ours, fit$predictions[, colnames(ours)], tolerance = 1e-9)
    }
    fit <- grow("Status")
    forest <- adopted_as(fit, "Status")
    expect_equal(predict(forest, complete), predict(fit, complete)$predictions)
    untied <- predict(forest, type = "prob")[, 1] != 0.5
    expect_equal(predict(forest)[untied], fit$predictions[untied])
  }
})

test_that("a randomForest fit keeps its predictions and its OOB loss", {
  set.seed(1)
  fit <- randomForest::randomForest(Price ~ ., complete, ntree = 41, keep.inbag = TRUE)
  forest <- adopted(adopt_random_forest, fit)
  coded <- replace(complete, "Job", as.integer(complete$Job))
  expect_equal(predict(forest, coded), unname(predict(fit, complete)), tolerance = 1e-9)
  expect_equal(forest$performance$mse$value, fit$mse[41], tolerance = 1e-9)
  for (formula in c(Status ~ ., Home ~ .)) {
    fit <- randomForest::randomForest(formula, complete, ntree = 41, keep.inbag = TRUE)
    ours <- predict(adopted(adopt_random_forest, fit), type = "prob")
    expect_equal(c(ours), c(unclass(fit$votes)[, colnames(ours)]), tolerance = 1e-9)
  }
})

test_that("a ranger fit with blanks keeps its OOB loss, where ranger takes blanks", {
  data <- read.csv(credit_file, stringsAsFactors = TRUE)[1:600, ]
  if (utils::packageVersion("ranger") < "0.17") {
    data <- na.omit(data)
  }
  fit <- ranger::ranger(Price ~ ., data, num.trees = 41, keep.inbag = TRUE, num.threads = 2)
  diagnosis <- diagnose(fit, data, threads = 2)
  expect_equal(diagnosis$performance$mse$value, fit$prediction.error, tolerance = 1e-9)
  expect_output(print(diagnosis), "your ranger forest")
})

test_that("small fits with empty leaves, omitted rows or a quoted formula are adopted", {
  set.seed(1)
  fit <- randomForest::randomForest(log(mpg) ~ ., mtcars, keep.inbag = TRUE)
  diagnosis <- diagnose(fit, mtcars)
  expect_equal(diagnosis$performance$mse$value, fit$mse[500], tolerance = 1e-9)
  expect_false(anyNA(as.data.frame(diagnosis)$value))
  fit <- randomForest::randomForest(Ozone ~ ., airquality, keep.inbag = TRUE, na.action = na.omit)
  expect_equal(diagnose(fit, airquality)$performance$mse$value, fit$mse[500], tolerance = 1e-9)
  fit <- ranger::ranger("mpg ~ .", mtcars, keep.inbag = TRUE)
  expect_equal(diagnose(fit, mtcars)$performance$mse$value, fit$prediction.error, tolerance = 1e-9)
})

test_that("a fit without bags, or with other data, is refused", {
  expect_error(diagnose(ranger::ranger(mpg ~ ., mtcars), mtcars), "keep.inbag = TRUE")
  expect_error(diagnose(randomForest::randomForest(mpg ~ ., mtcars), mtcars), "keep.inbag = TRUE")
  fit <- ranger::ranger(mpg ~ ., mtcars, keep.inbag = TRUE)
  expect_error(diagnose(fit, mtcars[32:1, ]), "not the data")
  fit <- randomForest::randomForest(mpg ~ ., mtcars, keep.inbag = TRUE)
  expect_error(diagnose(fit, transform(mtcars, wt = rev(wt))), "not the data")
  expect_error(diagnose(fit, transform(mtcars, mpg = replace(mpg, 5, 1))), "not the data")
})
