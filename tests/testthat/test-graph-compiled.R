# The compiled tier. Its source can be checked without a card; its results only on one.

kernel_code <- function(x, reducer = NULL) .Call(cudamatrix:::C_kernel_code, x, reducer)

with_policy <- function(policy, code) {
  old <- .Call(cudamatrix:::C_compile_policy, policy)
  on.exit(.Call(cudamatrix:::C_compile_policy, old))
  code
}

skip_without_compiler <- function() skip_if(is.null(kernel_code(onesgpu(2))), "built without CUDA")

skip_without_gpu <- function() skip_if(gpubackend() != "cuda", "only the GPU has two tiers")

# Tells NA from NaN, and 0 from -0.
expect_same_in_both_tiers <- function(call, frame = parent.frame()) {
  run <- function(policy) with_policy(policy, gathergpu(suppressWarnings(eval(call, frame))))
  expect(identical(run("all"), run("none"), num.eq = FALSE), paste("the tiers differ for", deparse1(call)))
}

# Each edge value meets each other, among ordinary ones.
typed_pairs <- function(type, length = 5003) {
  edges <- switch(type, logical = edge_logicals, integer = edge_integers, edge_doubles)
  ordinary <- function() as.vector(if (type == "logical") runif(length) < 0.5 else rnorm(length) * 9, typeof(edges))
  fill <- function(start) creategpu(c(start, ordinary())[seq_len(length)], type = type)
  list(x = fill(rep(edges, length(edges))), y = fill(rep(edges, each = length(edges))))
}

test_that("single, integer and logical work compiles to no double arithmetic, and loads 16 bytes at a time", {
  skip_without_compiler()
  x <- y <- creategpu(runif(64), type = "single")
  i <- creategpu(1:64, type = "integer")
  calls <- alist(
    exp(x) * y, 0.3 * x + 0.1 - tanh(y) / 7, ifelse(x > 0.1, log1p(y), 0.3), pmax(x, 0.1), i * i - i %/% 3L, i > 2 & !i
  )
  for (call in calls) {
    code <- kernel_code(eval(call))
    expect_false(grepl(".f64", code, fixed = TRUE), label = deparse1(call))
    expect_match(code, "ld[.a-z]*\\.v4\\.", label = deparse1(call))
  }
  expect_match(kernel_code(creategpu(runif(64)) * x), "mul.rn.f64")
})

test_that("a kernel's source holds none of the program's numbers, and contracts nothing", {
  skip_without_compiler()
  x <- creategpu(runif(64))
  expect_identical(kernel_code(2.5 * x + 7), kernel_code(-1e9 * creategpu(runif(99)) + 0.125))
  expect_false(grepl("fma", kernel_code(2.5 * x + 7)))
})

test_that("every way to read memory compiles, for a store and for each kind of reduction", {
  skip_without_compiler()
  m <- creategpu(random_matrix(8, 6))
  looked_up <- cudamatrix:::take(m, creategpu(48:1, type = "integer"))
  mixed <- function() pgamma(abs(m), 2) + t(t(m) * 1:6) + cudamatrix:::positions_to(48) * looked_up
  for (reducer in list(NULL, "sum", "prod", "max", "which.max")) {
    expect_match(kernel_code(mixed(), reducer), "compiled_kernel")
  }
})

test_that("each operator has the same bits in both tiers, in each type", {
  skip_without_gpu()
  set.seed(1)
  calls <- c(
    calls_on(c("+", "-", "*", "/", "^", "%%", "%/%", "==", "<", ">=", "&", "|", "pmin", "pmax"), x, y),
    calls_on(c("-", "!", "abs", "sign", "sqrt", "floor", "is.na", "is.nan", "is.finite", "is.infinite"), x),
    alist(pmin(x, y, na.rm = TRUE), ifelse(x, y, 2L), x^2 + 0.1, x > 0.1)
  )
  functions <- c(
    calls_on(c("exp", "expm1", "log", "log1p", "log2", "sin", "cos", "tan", "asin", "acos", "atan", "cosh", "tanh"), x),
    calls_on(c("lgamma", "dnorm", "pnorm", "qnorm", "plogis", "qlogis", "dexp", "round"), x / 9),
    alist(pnorm(x, y, 2, log.p = TRUE), pgamma(x, 2.5), dt(x, 1), atan2(x, y))
  )
  for (type in c("double", "single", "integer", "logical")) {
    frame <- list2env(typed_pairs(type))
    for (call in c(calls, if (type %in% names(precisions)) functions)) expect_same_in_both_tiers(call, frame)
  }
})

test_that("views, subscripts and reductions have the same bits in both tiers", {
  skip_without_gpu()
  set.seed(2)
  calls <- alist(
    sweep(m * v, 2, seq_len(ncol(m))), t(m) + 1L, m[-1, ] * 2L, m[i] + 1L, `[<-`(m, i[1:50], m[1:50] + 1L),
    `[<-`(m, 2, , m[1, ] * 2L), diff(c(m)), sum(m * v), mean(m * m), prod(m + 1L), range(m - v), which.max(-m),
    colSums(m * v), rowMeans(m - v), max.col(m * 2L, "last"), var(c(m) * 2L), any(m > 2 * v)
  )
  for (shape in list(c(7, 9), c(3001, 1003), c(400001, 3), c(3, 400001))) {
    for (type in c("double", "single", "integer")) {
      draw <- function(n) creategpu(rnorm(n) * 10^runif(n, -9, 3), type = type)
      m <- `dim<-`(draw(prod(shape)), shape)
      v <- draw(shape[[1]])
      i <- creategpu(sample(length(m)), type = "integer")
      for (call in calls) expect_same_in_both_tiers(call)
    }
  }
})

test_that("a new expression is interpreted at once, and a hot one is then compiled", {
  skip_without_gpu()
  x <- runifgpu(1e7, seed = 1)
  passes <- function() cost_of(sum(cosh(x) * sinh(x) / 3 + asinh(x)))$compiled_passes
  with_policy("hot", {
    expect_identical(c(passes(), passes()), c(0, 0))
    cudamatrix:::finish_compiling()
    expect_identical(passes(), 1)
  })
})
