#' Random numbers
#'
#' Draws made on the device by the Philox4x32-10 generator, with exact samplers.
#'
#' Each draw depends only on the seed, the distribution and its own position. So a seed gives the
#' same draws, to rounding, on every card and on the CPU back end, and a short draw is the start of
#' a longer one. Different distributions use independent streams of one seed. Uniforms have 53 random
#' bits and are never 0 or 1. The numbers are not those of [runif()] and its kin.
#'
#' @param n The number of draws, or as in base R a vector whose length is that number.
#' @param mean,sd The mean and standard deviation; for `rlognormgpu`, those of the logarithm. For
#'   `rmvnormgpu`, `mean` has an element for each column, or one for all.
#' @param lambda The mean.
#' @param k,theta The shape and the scale.
#' @param alpha,beta The shapes. For `rdirichletgpu`, `alpha` has one for each column.
#' @param rate The reciprocal of the mean.
#' @param size,prob The number of trials, and the probability of success in each.
#' @param df The degrees of freedom.
#' @param sigma A covariance matrix: symmetric and positive semi-definite.
#' @param seed With `NULL`, each call takes a new key from R's generator, so [set.seed()] governs the
#'   draws. A non-negative number is the key itself, and R's generator is left alone.
#' @param type `"double"` or `"single"`; for counts also `"integer"`.
#' @section Parameters:
#' The parameters may be host or device vectors, and are recycled. A value that is missing, infinite
#' or outside its domain is an error. As in base R, a shape or scale of zero gives the limiting point mass.
#' @return A device vector. `rdirichletgpu` and `rmvnormgpu` return a matrix with a draw in each row.
#' @examples
#' set.seed(1)
#' mean(rgammagpu(1e5, k = 2.5))
#' rpoisgpu(4, lambda = c(1, 1000))
#' rmvnormgpu(3, c(a = 0, b = 10), matrix(c(1, 0.9, 0.9, 1), 2))
#' @name random
NULL

# A stream's position here is part of its counters, so changing the order would change the draws.
random_streams <- c(
  "uniform", "normal", "lognormal", "poisson", "gamma", "beta 1", "beta 2", "dirichlet",
  "exponential", "binomial", "chi-squared", "t numerator", "t denominator", "multivariate normal"
)

random_key <- function(seed) {
  if (is.null(seed)) {
    return(floor(stats::runif(2) * 2^32))
  }
  seed <- check_count(seed, 2^53)
  c(seed %% 2^32, seed %/% 2^32)
}

draw <- function(sampler, stream, n, key, ..., type = "double") {
  counter <- c(0, 0, 0, match(stream, random_streams) - 1)
  sample_from(sampler, n, list(...), key, counter, type)
}

draw_count <- function(n) if (length(n) > 1) length(n) else check_count(n)

check_draw_type <- function(type, whole = FALSE) {
  check_type(type, c("double", "single", if (whole) "integer"))
}

parameter_domains <- list(
  finite = function(low, high) TRUE,
  "finite and not negative" = function(low, high) low >= 0,
  "finite and positive" = function(low, high) low > 0,
  "from 0 to 1" = function(low, high) low >= 0 && high <= 1
)

# Returns the values, as doubles, and no more than `n` of them.
check_parameter <- function(x, n, domain = "finite", name = deparse(substitute(x))) {
  if (!are_operands(x)) {
    force(name)
    x <- check_operand(x, name)
  }
  count <- length(x)
  limits <- if (count == 1) rep.int(as.double(x), 2) else if (count > 1) range(x) else NA
  if (!all(is.finite(limits)) || !parameter_domains[[domain]](limits[[1]], limits[[2]])) {
    abort("'", name, "' must have at least one value, and all must be ", domain)
  }
  if (count == 1) limits[[1]] else slice(cast(x, "double"), 1, min(count, n))
}

check_positive <- function(x, n, name = deparse(substitute(x))) {
  check_parameter(x, n, "finite and positive", name)
}

check_not_negative <- function(x, n, name = deparse(substitute(x))) {
  check_parameter(x, n, "finite and not negative", name)
}

# Leaves out a step that would change nothing, so that standard variates need no second pass.
shift_and_scale <- function(x, location, scale, type) {
  if (!identical(scale, 1)) x <- x * recycle_parameter(scale, x)
  if (!identical(location, 0)) x <- x + recycle_parameter(location, x)
  if (storage_type(x) == type) x else cast(x, type)
}

recycle_parameter <- function(parameter, x) if (is_dense(parameter)) recycle(parameter, length(x)) else parameter

#' @rdname random
#' @export
runifgpu <- function(n, seed = NULL, type = "double") {
  draw("uniform", "uniform", draw_count(n), random_key(seed), type = check_draw_type(type))
}

draw_normal <- function(stream, n, mean, sd, seed, type) {
  n <- draw_count(n)
  mean <- check_parameter(mean, n)
  sd <- check_not_negative(sd, n)
  shift_and_scale(draw("normal", stream, n, random_key(seed), type = type), mean, sd, type)
}

#' @rdname random
#' @export
rnormgpu <- function(n, mean = 0, sd = 1, seed = NULL, type = "double") {
  draw_normal("normal", n, mean, sd, seed, check_draw_type(type))
}

#' @rdname random
#' @export
rlognormgpu <- function(n, mean = 0, sd = 1, seed = NULL, type = "double") {
  cast(exp(draw_normal("lognormal", n, mean, sd, seed, "double")), check_draw_type(type))
}

#' @rdname random
#' @export
rexpgpu <- function(n, rate = 1, seed = NULL, type = "double") {
  n <- draw_count(n)
  scale <- 1 / check_positive(rate, n)
  type <- check_draw_type(type)
  shift_and_scale(draw("exponential", "exponential", n, random_key(seed), type = type), 0, scale, type)
}

#' @rdname random
#' @export
rgammagpu <- function(n, k = 1, theta = 1, seed = NULL, type = "double") {
  n <- draw_count(n)
  theta <- check_not_negative(theta, n)
  type <- check_draw_type(type)
  # Scaling might bring back a draw that single precision would lose to underflow.
  drawn_in <- if (identical(theta, 1)) type else "double"
  standard <- draw("gamma", "gamma", n, random_key(seed), check_not_negative(k, n), type = drawn_in)
  shift_and_scale(standard, 0, theta, type)
}

#' @rdname random
#' @export
rchisqgpu <- function(n, df, seed = NULL, type = "double") {
  n <- draw_count(n)
  standard <- draw("gamma", "chi-squared", n, random_key(seed), check_not_negative(df, n) / 2)
  shift_and_scale(standard, 0, 2, check_draw_type(type))
}

# The next three combine gamma variates on the log scale, where small shapes do not underflow.

#' @rdname random
#' @export
rtgpu <- function(n, df, seed = NULL, type = "double") {
  n <- draw_count(n)
  shape <- check_positive(df, n) / 2
  key <- random_key(seed)
  denominator <- draw("log gamma", "t denominator", n, key, shape)
  scale <- exp((log(recycle_parameter(shape, denominator)) - denominator) / 2)
  cast(draw("normal", "t numerator", n, key) * scale, check_draw_type(type))
}

#' @rdname random
#' @export
rbetagpu <- function(n, alpha = 1, beta = 1, seed = NULL, type = "double") {
  n <- draw_count(n)
  key <- random_key(seed)
  # Two shapes of zero give 0 or 1 with equal chances, as tiny ones do.
  above_zero <- function(shape) if (is_dense(shape)) pmax(shape, 1e-300) else max(shape, 1e-300)
  first <- draw("log gamma", "beta 1", n, key, above_zero(check_not_negative(alpha, n)))
  second <- draw("log gamma", "beta 2", n, key, above_zero(check_not_negative(beta, n)))
  cast(exp(plogis(first - second, log.p = TRUE)), check_draw_type(type))
}

#' @rdname random
#' @export
rdirichletgpu <- function(n, alpha, seed = NULL, type = "double") {
  n <- check_extent(draw_count(n), "n")
  shapes <- check_not_negative(alpha, Inf)
  if (max(shapes) == 0) abort("'alpha' must have a positive value")
  shape <- c(n, length(shapes))
  logs <- draw("log gamma", "dirichlet", prod(shape), random_key(seed), shapes)
  logs <- stored(transpose(logs, shape[[2]]))
  weights <- exp(logs - reduce_lines(logs, "max", shape, by_row = TRUE))
  out <- cast(weights / reduce_lines(weights, "sum", shape, by_row = TRUE), check_draw_type(type))
  with_attributes(out, list(dim = shape, dimnames = dimnames_if_any(NULL, names(alpha))))
}

#' @rdname random
#' @export
rpoisgpu <- function(n, lambda = 1, seed = NULL, type = "double") {
  n <- draw_count(n)
  lambda <- check_not_negative(lambda, n)
  draw("poisson", "poisson", n, random_key(seed), lambda, type = check_draw_type(type, whole = TRUE))
}

#' @rdname random
#' @export
rbinomgpu <- function(n, size, prob, seed = NULL, type = "double") {
  n <- draw_count(n)
  size <- check_not_negative(size, n)
  if (any(size != floor(size) | size > 2^53)) abort("'size' must hold whole numbers up to 2^53")
  prob <- check_parameter(prob, n, "from 0 to 1")
  draw("binomial", "binomial", n, random_key(seed), size, prob, type = check_draw_type(type, whole = TRUE))
}

#' @rdname random
#' @export
rmvnormgpu <- function(n, mean, sigma, seed = NULL, type = "double") {
  n <- check_extent(draw_count(n), "n")
  root <- covariance_root(as_matrix(check_operand(sigma)))
  shape <- c(n, ncol(root))
  if (!length(mean) %in% c(1, shape[[2]])) refuse_operands(list(mean = mean, sigma = root))
  labels <- if (length(names(mean)) == shape[[2]]) names(mean) else colnames(sigma)
  centre <- by_column(recycle(check_parameter(mean, Inf), shape[[2]]), n)
  standard <- draw("normal", "multivariate normal", prod(shape), random_key(seed))
  out <- crossprod(with_attributes(standard, list(dim = rev(shape))), root)
  out <- cast(map("+", out, centre), check_draw_type(type))
  with_attributes(out, list(dim = shape, dimnames = dimnames_if_any(NULL, labels)))
}

# A matrix whose crossprod() is `sigma`.
covariance_root <- function(sigma) {
  tolerance <- if (storage_type(sigma) == "single") 1e-5 else sqrt(.Machine$double.eps)
  sigma <- with_attributes(cast(sigma, "double"), list(dim = dim(sigma)))
  if (length(sigma) == 0 || !all_finite(sigma) || !isSymmetric(sigma, tolerance)) {
    abort("'sigma' (", shape_text(sigma), ") must be a symmetric matrix of finite values")
  }
  tryCatch(chol(sigma), cudamatrix_error = function(condition) {
    if (inherits(condition, c("cudamatrix_out_of_memory", "cudamatrix_device_error"))) stop(condition)
    spectrum <- eigen(sigma, symmetric = TRUE)
    if (min(spectrum$values) < -tolerance * max(spectrum$values)) abort("'sigma' must be positive semi-definite")
    # The symmetric root does not depend on the signs that LAPACK gives the eigenvectors.
    spectrum$vectors %*% (sqrt(pmax(spectrum$values, 0)) * t(spectrum$vectors))
  })
}
