visits <- function(patients = 60, seed = 1) {
  set.seed(seed)
  patient <- rep(seq_len(patients), each = 5)
  rows <- length(patient)
  data.frame(
    patient = paste0("p", patient),
    day = as.Date("2024-01-01") + sample(rows),
    height = rnorm(patients)[patient] + rnorm(rows, sd = 0.05),
    dose = rnorm(rows),
    y = exp(rnorm(patients)[patient] + rnorm(rows, sd = 0.2))
  )[sample(rows), ]
}

test_that("a test table is scored as predict scores it, also through a computed target", {
  training <- visits()
  new <- visits(seed = 2)
  forest <- silvics_forest(log(y) ~ height + scale(dose), training, threads = 2)
  by_hand <- mean((log(new$y) - predict(forest, new))^2)
  expect_equal(diagnose(forest, new)$performance$mse$value, by_hand)
  expect_equal(silvics_importance(forest, test = new)$performance$mse$value, by_hand)

  with_test <- silvics_forest(log(y) ~ height + scale(dose), training, test = new, threads = 2)
  expect_equal(with_test$performance$mse$value, by_hand)
  file <- tempfile()
  saveRDS(with_test, file)
  expect_equal(silvics_importance(readRDS(file))$performance$mse$value, by_hand)

  as_pair <- diagnose(training["dose"], training$y, test = list(new["dose"], new$y), threads = 2)
  expect_equal(as_pair$held_out$rows, nrow(new))
  expect_error(diagnose(forest, new["dose"]), "y", class = "silvics_error")
})

test_that("a time need not be in the formula", {
  forest <- silvics_forest(y ~ dose, visits(), time = "day", gap = 7, threads = 2)
  expect_equal(as.data.frame(forest, what = "validation")$scheme, c("oob", "time"))
  expect_length(forest$data$predictors, 1)
})

test_that("an id that is in the data but not in the formula is found", {
  for (formula in c(log(y) ~ height + dose, log(y) ~ . - patient - day)) {
    diagnosis <- diagnose(formula, visits(), threads = 2)
    expect_equal(diagnosis$standing, "conditional")
    expect_match(diagnosis$remedy, "--cluster patient")
  }
})
