#' Level-1 BLAS
#'
#' These treat a matrix as the vector of its elements.
#'
#' | Function | Computes |
#' |---|---|
#' | `amaxgpu(input)` | `which.max(abs(input))` |
#' | `amingpu(input)` | `which.min(abs(input))` |
#' | `asumgpu(input)` | `sum(abs(input))` |
#' | `nrm2gpu(input)` | `sqrt(sum(input^2))`, free of overflow and underflow |
#' | `dotgpu(x, y)` | `sum(x * y)` |
#' | `axpygpu(x, y, alpha)` | `y <- alpha * x + y`, in place |
#' | `copygpu(x, y)` | `y <- x`, in place |
#' | `scalgpu(x, alpha)` | `x <- alpha * x`, in place |
#' | `swapgpu(x, y)` | exchanges the values of `x` and `y`, in place |
#' | `rotgpu(x, y, c, s)` | `x <- c * x + s * y` and `y <- c * y - s * x` at once, in place |
#'
#' @section Writing in place:
#' The array written must be a double or single device array, and it keeps its type and shape. Its
#' plain aliases (`b <- y`) change with it. Whatever was made from it earlier, such as `t(y)`,
#' `y + 1` or a renamed copy, keeps the old values. An output may also be an input.
#'
#' @param input,x,y Device arrays. One that is only read may be an ordinary object. `x` and `y`
#'   must have the same number of elements.
#' @param alpha A number.
#' @param c,s The cosine and the sine of the rotation.
#' @return The first five return an ordinary number. The others return the array that they wrote, or
#'   a list of the two, invisibly.
#' @examples
#' x <- creategpu(c(1, -5, 3))
#' y <- onesgpu(3)
#' amaxgpu(x)
#' axpygpu(x, y, alpha = 2)
#' y
#' @name blas1
NULL

magnitudes <- function(input) map("abs", as_real(check_operand(input)))

#' @rdname blas1
#' @export
amaxgpu <- function(input) extreme_position("which.max", magnitudes(input))

#' @rdname blas1
#' @export
amingpu <- function(input) extreme_position("which.min", magnitudes(input))

#' @rdname blas1
#' @export
asumgpu <- function(input) reduce(magnitudes(input), "sum")

#' @rdname blas1
#' @export
nrm2gpu <- function(input) euclidean_norm(check_operand(input))

#' @rdname blas1
#' @export
dotgpu <- function(x, y) {
  x <- check_operand(x)
  y <- check_operand(y)
  check_same_length(x, y)
  dot_product(x, y)
}

#' @rdname blas1
#' @export
axpygpu <- function(x, y, alpha = 1) {
  x <- check_operand(x)
  check_same_length(x, y)
  overwrite(y, "y", x, check_number(alpha))
}

#' @rdname blas1
#' @export
copygpu <- function(x, y) {
  x <- check_operand(x)
  check_same_length(x, y)
  overwrite(y, "y", x)
}

#' @rdname blas1
#' @export
scalgpu <- function(x, alpha = 1) overwrite(x, "x", NULL, check_number(alpha))

exchange <- function(x, y, rotation) {
  check_same_length(x, y)
  swap_or_rotate(x, y, rotation)
  invisible(list(x = x, y = y))
}

#' @rdname blas1
#' @export
swapgpu <- function(x, y) exchange(x, y, NULL)

#' @rdname blas1
#' @export
rotgpu <- function(x, y, c, s) exchange(x, y, list(cosine = check_number(c), sine = check_number(s)))
