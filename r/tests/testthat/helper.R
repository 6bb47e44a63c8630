credit_file <- system.file("extdata", "credit.csv", package = "silvics")
credit <- read.csv(credit_file)

small_forest <- function(...) {
  silvics_forest(..., trees = 40, min_leaf = 5, threads = 2)
}
