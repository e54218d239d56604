# The time of small calls beside that of x + y, on a 4 x 4 matrix. On the CPU back end that is nearly all the
# package's own overhead. Run it from the project's root.
library(cudamatrix)

x <- creategpu(matrix(runif(16), 4))
inputs <- gpusync(list(x = x, y = x + 1, v = x[, 1], column = x[, 1, drop = FALSE], mask = x > median(x), i = 2L))
calls <- alist(
  x + y, x[i, ], x[, i], x[i, i], v[2:3], v[[i]], x[, i] <- v, v[i] <- 1, cbind(x, y), rbind(x, v), c(v, v), t(x),
  drop(column), sweep(x, 2, v), sweep(x, 2, v, "/"), ifelse(mask, x, y), pmax(x, 0), rowSums(x), colSums(x), sum(x)
)

# Long enough to include its share of garbage collection.
count <- 50000
loop_of <- function(call) {
  compiler::cmpfun(as.function(c(inputs, bquote(for (k in seq_len(count)) .(call))), globalenv()))
}
loops <- lapply(calls, loop_of)
microseconds <- function(loop) 1e6 * system.time(loop())[["elapsed"]] / count

# The calls take turns, so that a change in the machine's speed meets them all.
times <- apply(replicate(7, vapply(loops, microseconds, 1)), 1, median)
print(data.frame(call = as.character(calls), microseconds = times, ratio = round(times / times[[1]], 2)), right = FALSE)
