library(testthat)
library(silvics)

test_check("silvics")
