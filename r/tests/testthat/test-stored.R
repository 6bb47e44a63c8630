saved_and_read <- function(object) unserialize(serialize(object, NULL))

test_that("an RDS file of the first version keeps its figures", {
  forests <- readRDS(test_path("fixtures", "v1-forests.rds"))
  expected <- readRDS(test_path("fixtures", "v1-figures.rds"))
  expect_equal(lapply(forests, stored_figures, credit), expected, tolerance = 1e-12)
  expect_equal(lapply(saved_and_read(forests), stored_figures, credit), expected, tolerance = 1e-12)
})

test_that("a new RDS file gives the same diagnosis", {
  for (forest in stored_forests(credit)) {
    expect_identical(silvics_json(diagnose(saved_and_read(forest))), silvics_json(diagnose(forest)))
  }
})
