# Small calls, whose time is that of R and of one launch. Each case makes 1000 of them, on a matrix `a` with a
# vector `r` as long as its columns. bench/cases.R explains the fields.

small_calls <- alist(
  row = out <- a[i %% rows + 1L, ], column = out <- a[, i %% cols + 1L], set_column = out[, i %% cols + 1L] <- r,
  cbind = out <- cbind(a, a), rowsums = out <- rowSums(a), colsums = out <- colSums(a)
)

small_case <- function(call, rows, cols) {
  run <- bquote(function(a, r) {
    rows <- nrow(a)
    cols <- ncol(a)
    out <- a + 0
    for (i in 1:1000) .(call)
    out
  })
  inputs <- function() list(a = matrix(runif(rows * cols), rows), r = runif(rows))
  list(target = 1.3, inputs = inputs, run = eval(run, globalenv()))
}

small_cases <- do.call(c, lapply(list(c(256, 256), c(61, 1003)), function(shape) {
  cases <- lapply(small_calls, small_case, shape[[1]], shape[[2]])
  stats::setNames(cases, sprintf("small_%s_%dx%d", names(cases), shape[[1]], shape[[2]]))
}))
