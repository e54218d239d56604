library(testthat)
library(cudamatrix)

test_check("cudamatrix")
