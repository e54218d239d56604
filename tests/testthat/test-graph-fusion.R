test_that("an expression and its reduction are one pass with no temporaries", {
  x <- creategpu(runif(1e4))
  y <- creategpu(runif(1e4))
  cost <- cost_of(sum(y * x - log1p(exp((x - y)^2))))
  expect_equal(c(cost$fused_passes, cost$bytes_allocated, cost$bytes_downloaded), c(1, 0, 8))
  cost <- cost_of(gpusync(2 * x + 3 * y * x - x / 2 + 1))
  expect_equal(c(cost$fused_passes, cost$bytes_allocated), c(1, 8e4))
  for (f in list(var, range, mean, which.max, function(x) sum(ifelse(x > 0, x, 0)))) {
    expect_lt(cost_of(f(x - y))$bytes_allocated, 100)
  }
})

test_that("recycling, sweep and outer take no memory", {
  x <- onesgpu(200, 100)
  v <- onesgpu(100)
  expect_equal(cost_of(colSums(sweep(x * v, 2, v)^2))$bytes_allocated, 800)
  expect_equal(cost_of(sum(outer(v, v, "-")^2))$bytes_allocated, 0)
})

test_that("a result that is used a second time is stored", {
  x <- creategpu(runif(1000))
  y <- creategpu(runif(1000))
  residual <- exp(x) - y
  expect_equal(cost_of(sum(residual^2))$bytes_allocated, 0)
  expect_equal(cost_of(sum(abs(residual)))$bytes_allocated, 8000)
  expect_equal(cost_of(max(residual))[c("bytes_allocated", "fused_passes")], list(0, 1), ignore_attr = TRUE)
})

test_that("one that costs no more than reading it is stored at its third use", {
  x <- gpusync(onesgpu(1000))
  shifted <- x - 1
  allocated <- vapply(1:4, function(use) cost_of(sum(shifted))$bytes_allocated, 1)
  expect_identical(allocated, c(0, 0, 8000, 0))
})

test_that("a result takes over the memory of an input that nothing else holds", {
  x <- creategpu(1:1000)
  pending <- list(x + 1, creategpu(1:1000) + 2)
  expect_equal(cost_of(gpusync(pending[[1]]))$bytes_allocated, 8000)
  expect_equal(cost_of(gpusync(pending[[2]]))$bytes_allocated, 0)
  expect_identical(gathergpu(c(list(x), pending)), lapply(c(0, 1, 2), `+`, 1:1000))
})

test_that("a long chain runs in bounded memory and linear time", {
  x <- zerosgpu(1000)
  cost <- with_room(4e6, cost_of(for (i in 1:1e5) x <- x + 1))
  expect_identical(gathergpu(x), rep(1e5, 1000))
  expect_lt(cost$fused_passes, 1e4)
})

test_that("graphs with many inputs, constants or shared nodes are split correctly", {
  set.seed(1)
  columns <- random_matrix(300, 60)
  expect_like_base(function(m) Reduce(`+`, lapply(1:60, function(j) m[, j] * j)), columns, tolerance = 0)
  expect_like_base(function(m) Reduce(`-`, lapply(1:60, function(j) m[, j]), right = TRUE), columns, tolerance = 0)
  expect_like_base(function(x) Reduce(function(x, i) (x + x) * (x / x) / 2, 1:70, x), rnorm(300), tolerance = 0)
  expect_like_base(function(x) Reduce(function(x, i) ifelse(x > 1, 0.5, 1.5), 1:40, x), c(0, 2))
})

test_that("a pending expression keeps the values from before an in-place write", {
  x <- creategpu(1:3)
  earlier <- x * 2
  axpygpu(c(10, 10, 10), x)
  expect_identical(list(gathergpu(earlier), gathergpu(x)), list(c(2, 4, 6), c(11, 12, 13)))
})

test_that("the same inputs give the same bits, fused or stored", {
  set.seed(2)
  x <- creategpu(rnorm(3e5) * 10^runif(3e5, -8, 8), ncol = 3)
  for (f in list(sum, var_of_all = function(x) var(c(x)), colSums, rowSums, cumsum)) {
    expect_identical(gathergpu(f(x * 3 + 1)), gathergpu(f(gpusync(x * 3 + 1))))
  }
})

random_expression <- function(depth) {
  if (depth == 0 || runif(1) < 0.1) {
    return(sample(list(quote(a), quote(b), quote(i), quote(l), quote(v), 2, -0.5, 3L, TRUE), 1)[[1]])
  }
  branch <- function() random_expression(depth - 1)
  switch(sample(4, 1, prob = c(6, 3, 1, 1)),
    call(sample(c("+", "-", "*", "/", "<", ">=", "==", "&", "|", "pmin", "pmax"), 1), branch(), branch()),
    call(sample(c("-", "!", "abs", "sqrt", "floor", "sign", "is.na", "is.finite"), 1), branch()),
    call("ifelse", call(">", quote(a), branch()), branch(), branch()),
    call("^", branch(), 2)
  )
}

test_that("random expression trees agree with base R to the bit", {
  set.seed(3)
  for (trial in 1:300) {
    rows <- sample(c(1, 7, 100), 1)
    draw <- function(values, n = rows * 3) sample(values, n, replace = TRUE)
    values <- list(
      a = matrix(draw(c(rnorm(30), NA, Inf)), rows), b = matrix(draw(edge_doubles), rows),
      i = matrix(draw(edge_integers), rows), l = matrix(draw(edge_logicals), rows), v = draw(1:9 / 4, rows)
    )
    tree <- random_expression(sample(2:6, 1))
    run <- function(a, b, i, l, v) eval(tree)
    do.call(expect_like_base, c(
      list(run), unname(values),
      list(on = list(1:5, c(1, 3)), tolerance = 0, tell_na_from_nan = FALSE, info = deparse1(tree))
    ))
  }
})
