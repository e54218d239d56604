# Times mmgpu() and its kin against base R on square ordinary matrices, and prints the smallest order
# from which each is faster at every size tried. Run it from the project's root.
suppressPackageStartupMessages(library(cudamatrix))
source("bench/timing.R")

twins <- alist(
  mmgpu = list(mmgpu(x, y), base::`%*%`(x, y)), crossprodgpu = list(crossprodgpu(x), base::crossprod(x)),
  tcrossprodgpu = list(tcrossprodgpu(x), base::tcrossprod(x)), addgpu = list(addgpu(x, y), x + y),
  tgpu = list(tgpu(x), t(x)), "mmgpu, matrix by vector" = list(mmgpu(x, v), base::`%*%`(x, v))
)
orders <- 2^(6:12)

gains <- sapply(stats::setNames(orders, orders), function(n) {
  data <- list(x = matrix(runif(n^2), n), y = matrix(runif(n^2), n), v = runif(n))
  vapply(twins, function(pair) {
    times <- vapply(pair[-1], function(call) median_ms(function() eval(call, data), seconds = 0.07), 0)
    times[[2]] / times[[1]]
  }, 0)
})
from <- apply(gains, 1, function(gain) orders[max(0, which(gain <= 1)) + 1])
cat("Base R's time over ours, by order\n")
print(cbind(signif(gains, 2), from))
