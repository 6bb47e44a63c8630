test_that("R gives the command line's bytes", {
  command <- Sys.getenv("SILVICS_COMMAND")
  skip_if(command == "", "SILVICS_COMMAND does not name the command")
  job <- c("diagnose", shQuote(credit_file), "--target Status --trees 100 --json -")
  expected <- paste0(system2(command, job, stdout = TRUE), "\n", collapse = "")
  factors <- read.csv(credit_file, stringsAsFactors = TRUE)
  factors$Home <- factor(factors$Home, rev(c("unused", levels(factors$Home))))
  for (data in list(credit, factors, tibble::as_tibble(credit))) {
    expect_identical(silvics_json(diagnose(Status ~ ., data, trees = 100)), expected)
  }
  by_parts <- diagnose(credit[-1], credit$Status, trees = 100)
  expect_identical(by_parts$importance, diagnose(Status ~ ., credit, trees = 100)$importance)
})

test_that("every kind of column is read as R users expect", {
  data <- data.frame(
    `the day` = as.Date("2024-01-01") + c(NA, 1:59),
    flag = c(TRUE, FALSE, NA),
    size = ordered(c("S", "M", "L"), c("S", "M", "L")),
    text = c("caf\u00e9", "", "b"),
    y = c(1, 2, 4),
    check.names = FALSE
  )
  data$text <- iconv(data$text, "UTF-8", "latin1")
  forest <- small_forest(y ~ `the day` + flag + size + text + sqrt(as.double(size)), data)
  about <- function(field) sapply(forest$data$predictors, `[[`, field)
  expect_equal(about("kind"), c("date", "categorical", "numeric", "categorical", "numeric"))
  expect_equal(about("missing"), c(1, 20, 0, 20, 0))
  expect_equal(predict(forest, data[3:1, 5:1]), c(4, 2, 1), tolerance = 0.1)
  expect_warning(
    predict(forest, replace(data, "text", "new")),
    "\"text\" has a level .* in 60 rows"
  )
})

test_that("an offset is an exposure", {
  by_offset <- small_forest(Seniority ~ Job + Home + offset(log(Age)), credit)
  by_name <- small_forest(Seniority ~ Job + Home, credit, exposure = "Age")
  expect_identical(by_offset$performance, by_name$performance)
  expect_equal(by_offset$data$task, "poisson")
  rates <- predict(by_offset, credit[c("Job", "Home")], type = "rate")
  expect_equal(predict(by_offset, credit), rates * credit$Age)
  dotted <- small_forest(Seniority ~ . + offset(log(Age)), credit)
  expect_length(dotted$data$predictors, 12)
})

test_that("a computed term means the same for new rows", {
  forest <- small_forest(mpg ~ scale(wt) + base::scale(hp, TRUE, FALSE), mtcars)
  expect_identical(predict(forest, mtcars[1:3, ]), predict(forest, mtcars)[1:3])
})

test_that("a column given as values is no predictor", {
  by_name <- small_forest(mpg ~ ., mtcars, weight = "wt")
  expect_identical(small_forest(mpg ~ ., mtcars, weight = mtcars$wt)$data, by_name$data)
  expect_length(small_forest(mtcars, mtcars["mpg"])$data$predictors, 10)
})

test_that("the formula may be named, and two spellings are", {
  expect_identical(
    silvics_json(diagnose(formula = mpg ~ wt + hp, data = mtcars, trees = 20)),
    silvics_json(diagnose(mpg ~ wt + hp, mtcars, trees = 20))
  )
  data <- data.frame(town = c("Oslo", "oslo"), y = 1:20)
  expect_warning(silvics_forest(formula = y ~ town, data = data), "Oslo.*oslo")
})

test_that("a seed of NULL follows R's generator", {
  seed_after <- function(seed) {
    set.seed(seed)
    small_forest(mpg ~ ., mtcars, seed = NULL)$settings$seed
  }
  expect_equal(small_forest(mpg ~ ., mtcars)$settings$seed, 1)
  expect_equal(seed_after(5), seed_after(5))
  expect_false(seed_after(5) == seed_after(6))
})

test_that("a fit survives saveRDS and the model file", {
  forest <- small_forest(Status ~ ., credit, class_weight = c(bad = 2), cluster = credit$Price)
  file <- tempfile()
  saveRDS(forest, file)
  restored <- readRDS(file)
  expected <- predict(forest, credit, type = "prob")
  expect_identical(predict(restored, credit, type = "prob"), expected)
  expect_identical(silvics_importance(restored), silvics_importance(forest))
  expect_identical(predict(silvics_load(silvics_save(forest, file)), credit, "prob"), expected)
})

test_that("results print, plot and become data frames", {
  diagnosis <- diagnose(Status ~ ., credit, group = list(loan = c("Amount", "Price")), threads = 2)
  expect_output(print(diagnosis), "USEFUL FOREST")
  expect_output(print(summary(diagnosis)), "Conclusion")
  expect_true("loan" %in% as.data.frame(diagnosis)$predictor)
  expect_true("split_bias" %in% as.data.frame(diagnosis, what = "findings")$kind)
  expect_match(knitr::knit_print(silvics_html(diagnosis)), "<iframe")
  other <- small_forest(Status ~ ., credit[-1, ])
  expect_true("rows" %in% as.data.frame(silvics_compare(diagnosis, other))$what)
  expect_type(as.data.frame(silvics_importance(other, "impurity"))$loss, "character")
  expect_type(as.data.frame(other, what = "importance")$value, "double")
  grDevices::pdf(NULL)
  expect_invisible(plot(diagnosis))
  grDevices::dev.off()
})

test_that("bad input is an error, and R lives on", {
  refused <- function(call, message) expect_error(call, message, class = "silvics_error")
  refused(diagnose(Status ~ ., credit, mtry = 99), "mtry")
  refused(diagnose(Status ~ ., credit, ntree = 5), "ntree")
  refused(diagnose(Status ~ ., credit, trees = NA), "finite")
  refused(diagnose(Staus ~ ., credit), "Staus")
  refused(diagnose(Status ~ Age * Job, credit), "interactions")
  refused(diagnose(credit[-1], 1:3), "rows")
  refused(predict(small_forest(Status ~ ., credit), credit[1:3]), "Time")
  refused(silvics_load(credit_file), "not a silvics model")
})

test_that("an interrupt stops long work", {
  skip_on_os("windows")
  system(paste("(sleep 1; kill -INT", Sys.getpid(), ")"), wait = FALSE)
  outcome <- tryCatch(
    silvics_forest(Price ~ ., credit[rep(1:4454, 20), ], trees = 1e6, min_leaf = 9000, threads = 2),
    interrupt = function(condition) "interrupted"
  )
  expect_identical(outcome, "interrupted")
})

test_that("a bug has its own class, and is not taken for bad input", {
  bug <- tryCatch(silvics:::engine("no such job"), error = identity)
  expect_s3_class(bug, "silvics_internal_error")
  expect_false(inherits(bug, "silvics_error"))
  expect_match(conditionMessage(bug), "please report")
})
