# What bench/run.R and bench/base.R both start from.
suppressPackageStartupMessages({
  library(Matrix)
  library(cudamatrix)
})
cases <- source("bench/case.R")$value
inputs <- source("bench/inputs.R")$value
for (file in c("timing", "checks", "trials")) source(sprintf("bench/%s.R", file))
