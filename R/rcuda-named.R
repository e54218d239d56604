#' RCUDA's functions that return a new result
#'
#' Scripts written for RCUDA call these. Each is the base R code beside it, which new code can use
#' directly. They compute in double, or in single when the device operands are single.
#'
#' | Function | Value |
#' |---|---|
#' | [addgpu()], `subtractgpu`, `multiplygpu`, `dividegpu` | `x + y`, `x - y`, `x * y`, `x / y` |
#' | `scalegpu`, `vectincregpu`, `powergpu` | `alpha * input`, `input + alpha`, `input^alpha` |
#' | `sqrtgpu`, `expgpu`, `loggpu`, `gammagpu` | `sqrt()`, `exp()`, `log()`, `gamma()` |
#' | `betagpu` | `beta(x, y)`, extended to negative arguments by the gamma function |
#' | `dnormgpu`, `pnormgpu` | `dnorm(input, mean, sd)`, `pnorm(input)` |
#' | `dgammagpu` | `dgamma(input, shape = k, scale = theta)` |
#' | `dbetagpu` | `dbeta(input, k, theta)` |
#' | `sumgpu`, `meangpu`, `vargpu` | `sum()`, `mean()` and `var()` of all the elements |
#' | `subsetgpu` | `input[index]` |
#' | `mvgpu`, [mmgpu()] | `drop(X %*% y)`, `X %*% Y` |
#' | [tgpu()], `inversegpu` | `t(X)`, `solve(X)` |
#'
#' The element-wise functions of two arrays do not recycle: `x` and `y` must have the same number of
#' elements. The result has the shape of `x`, or of `y` if `x` has one column (for `betagpu`, always
#' that of `x`).
#'
#' @param input,x,y,X Device arrays or ordinary objects.
#' @param alpha,k,theta Numbers.
#' @param mean,sd One number, or one for each element of `input`.
#' @param index Positions from 1 to `length(input)`.
#' @return `sumgpu`, `meangpu` and `vargpu` return a number. The others return a device array, or an
#'   ordinary object if no operand is on the device.
#' @seealso `vignette("rcuda", package = "cudamatrix")`
#' @examples
#' x <- creategpu(1:4)
#' sumgpu(multiplygpu(x, x))
#' mvgpu(diag(2), 1:2)
#' @name named
NULL

map_input <- function(operator, input, ...) {
  x <- real_operand(input)
  placed_like(map(operator, x, ..., attributes = shape_of(x)), input, ...)
}

map_pair <- function(combine, x, y, shape_of_x = NCOL(x) != 1) {
  first <- check_operand(x)
  second <- check_operand(y)
  check_same_length(first, second)
  shape <- shape_of(if (shape_of_x) first else second)
  if (!is.double(first) && !is.double(second)) first <- cast(first, "double")
  placed_like(with_attributes(combine(first, second), shape), x, y)
}

operator_of_pair <- function(operator) function(x, y) map_pair(function(a, b) map(operator, a, b), x, y)

#' @rdname named
#' @export
subtractgpu <- operator_of_pair("-")

#' @rdname named
#' @export
multiplygpu <- operator_of_pair("*")

#' @rdname named
#' @export
dividegpu <- operator_of_pair("/")

#' @rdname named
#' @export
betagpu <- function(x, y) {
  extended_beta <- function(a, b) {
    gamma_of <- function(x) map("gamma", x)
    by_gammas <- map("*", map("/", gamma_of(a), gamma_of(map("+", a, b))), gamma_of(b))
    map("ifelse", map("<", map("pmin", a, b), 0), by_gammas, map("beta", a, b))
  }
  map_pair(extended_beta, x, y, shape_of_x = TRUE)
}

#' @rdname named
#' @export
scalegpu <- function(input, alpha) map_input("*", input, check_number(alpha))

#' @rdname named
#' @export
vectincregpu <- function(input, alpha = 1) map_input("+", input, check_number(alpha))

#' @rdname named
#' @export
powergpu <- function(input, alpha = 1) map_input("^", input, check_number(alpha))

#' @rdname named
#' @export
sqrtgpu <- function(input) map_input("sqrt", input)

#' @rdname named
#' @export
expgpu <- function(input) map_input("exp", input)

#' @rdname named
#' @export
loggpu <- function(input) map_input("log", input)

#' @rdname named
#' @export
gammagpu <- function(input) map_input("gamma", input)

#' @rdname named
#' @export
dnormgpu <- function(input, mean = 0, sd = 1) {
  input <- check_operand(input)
  mean <- check_operand(mean)
  sd <- check_operand(sd)
  n <- length(input)
  if (!all(lengths(list(mean, sd)) %in% c(1, n))) {
    abort("'mean' and 'sd' must have length 1 or ", count_text(n), ", the length of 'input'")
  }
  map_input("dnorm", input, mean, sd, plain_options)
}

#' @rdname named
#' @export
pnormgpu <- function(input) map_input("pnorm", input, 0, 1, plain_options)

#' @rdname named
#' @export
dgammagpu <- function(input, k = 1, theta = 1) {
  map_input("dgamma", input, check_number(k), check_number(theta), plain_options)
}

#' @rdname named
#' @export
dbetagpu <- function(input, k = 1, theta = 1) {
  map_input("dbeta", input, check_number(k), check_number(theta), plain_options)
}

#' @rdname named
#' @export
sumgpu <- function(x) reduce(check_operand(x), "sum")

#' @rdname named
#' @export
meangpu <- function(x) reduce(check_operand(x), "mean")

#' @rdname named
#' @export
vargpu <- function(x) variance_of(check_operand(x))

#' @rdname named
#' @export
subsetgpu <- function(input, index) {
  x <- real_operand(input)
  limits <- if (!is.numeric(index) || !are_operands(index)) NA else if (length(index) > 0) range(index)
  if (!isTRUE(all(limits >= 1 & limits < length(x) + 1))) {
    abort("'index' must hold positions from 1 to ", count_text(length(x)))
  }
  placed_like(stored(take(x, if (is.integer(index)) index else map("trunc", index))), input, index)
}

#' @rdname named
#' @export
mvgpu <- function(X, y) {
  a <- real_operand(X, "X")
  x <- check_operand(y)
  check_shapes(list(X = a, y = x), c("mn", "n1"))
  out <- matrix_product(as_matrix(a), relabel(x, list(dim = c(length(x), 1))))
  placed_like(bare(out), X, y)
}

#' @rdname named
#' @export
inversegpu <- function(X) solvegpu(check_operand(X))
