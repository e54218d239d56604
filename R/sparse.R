#' Sparse matrices
#'
#' [creategpu()] takes any sparse class of the Matrix package, and [gathergpu()] returns a
#' `dgCMatrix`, or an `lgCMatrix` if the values are logical. `sparsegpu()` also converts a dense
#' matrix, and `as.matrix()` gives a dense device matrix. A matrix holds up to 2^31 - 2 entries, in
#' double or single precision or logical.
#'
#' The functions listed below and the [iterative solvers][cggpu] make no dense copy unless their
#' result is dense. Others, such as `svd`, either
#' call `as.matrix()` themselves or need you to.
#'
#' @eval c("@section On the device:", asNamespace("cudamatrix")$function_list("sparse"))
#' @section Sparse or dense:
#' An element-wise result is sparse if the operation maps 0 to 0, as `S * 2`, `S > 1` and `abs(S)` do,
#' and dense otherwise, as for `S + 1`, `S == 0` and `S * NA`. With a dense matrix, only `*`, `/` and
#' `&` can give a sparse result. A product is sparse if both factors are. As in Matrix, a product
#' skips the entries that are not stored, so they do not spread an NA or Inf in the other factor.
#'
#' Matrices are stored by rows. `crossprod(S, x)`, `x %*% S` and column sums transpose `S` first, so in
#' a loop keep `t(S)`.
#'
#' @section Solving:
#' `solve(A, b)` solves triangular and tridiagonal systems directly, those with very many right-hand
#' sides as dense ones, and others iteratively. It accepts a solution only if every equation holds to
#' rounding beside its own terms, however small those are. Otherwise it downloads the system and calls
#' Matrix's `solve`, which also computes `solve(A)` and solves for a sparse `b`.
#'
#' `solve(A, b, tol = )` refuses a matrix whose estimated reciprocal condition number is below `tol`, at
#' the price of two more solves. It also passes `tol` to Matrix, so `tol = 0` turns off that package's test.
#'
#' @param x A matrix of any kind: dense, sparse or banded, on the device or not.
#' @return An object of class `gpusparse`, on the device. It can be saved with [saveRDS()].
#' @seealso [bandedgpu()], [ilugpu()]
#' @examples
#' s <- sparsegpu(matrix(c(2, 0, 0, 1, 3, 0, 0, 0, 4), 3))
#' s
#' s %*% 1:3
#' as.matrix(crossprod(s) > 4)
#' solve(s, 1:3)
#' @aliases gpusparse
#' @export
sparsegpu <- function(x) as_csr(x)

sparse_values <- function(x) if (inherits(x, "gpubanded")) x$diagonals else x$values

any_values <- function(x) if (is_sparse(x)) sparse_values(x) else x

create_sparse <- function(input, type) {
  x <- if (is_sparse(input)) input else upload_sparse(input)
  if (is.null(type)) {
    return(x)
  }
  type <- check_type(type, c("double", "single", "logical"))
  if (type == "logical") x <- as_csr(x)
  values <- stored(cast(sparse_values(x), type))
  if (inherits(x, "gpubanded")) x$diagonals <- values else x$values <- values
  x
}

#' @export
dim.gpusparse <- function(x) .subset2(x, "dim")

#' @export
length.gpusparse <- function(x) as.vector(prod(x$dim), index_type(prod(x$dim)))

#' @export
dimnames.gpusparse <- function(x) .subset2(x, "dimnames")

#' @export
`dimnames<-.gpusparse` <- function(x, value) {
  fits <- is.list(value) && length(value) == 2 && all(lengths(value) == 0 | lengths(value) == x$dim)
  if (!is.null(value) && !fits) abort("'dimnames' do not fit a matrix of ", shape_text(x))
  value <- lapply(value, function(labels) if (length(labels) > 0) as.character(labels))
  parts <- unclass(x)
  parts["dimnames"] <- list(if (any(lengths(value) > 0) || !is.null(names(value))) value)
  structure(parts, class = class(x))
}

transpose_any_sparse <- function(x) if (inherits(x, "gpubanded")) transpose_banded(x) else transpose_sparse(x)

is_sparse_symmetric <- function(object, tol = 100 * .Machine$double.eps, check.attributes = TRUE, ...) {
  x <- as_csr(object)
  if (nrow(x) != ncol(x) || check.attributes && !identical(x$dimnames, rev(x$dimnames))) {
    return(FALSE)
  }
  pair <- align(x, transpose_sparse(x))
  nearly_equal(pair$first, pair$second, check_tolerance(tol))
}

sparse_description <- function(x) {
  content <- if (inherits(x, "gpubanded")) {
    paste(length(x$offsets), "bands")
  } else {
    paste(count_text(length(x$values)), "entries")
  }
  paste0(shape_text(x), ", ", content, ", ", storage_type(x), ", on ", gpubackend())
}

#' @export
print.gpusparse <- function(x, digits = 3, ...) {
  cat("<", class(x)[[1]], ": ", sparse_description(x), ">\n", sep = "")
  shown <- pmin(x$dim, c(10, 10))
  first <- if (inherits(x, "gpubanded")) banded_as_csr(x, shown[[1]]) else x
  first <- gathergpu(as.matrix(first[seq_len(shown[[1]]), seq_len(shown[[2]]), drop = FALSE]))
  text <- format(first, digits = digits)
  text[first %in% 0] <- "."
  print(text, quote = FALSE, right = TRUE)
  if (any(shown < x$dim)) cat("(the first ", paste(shown, collapse = " x "), " shown)\n", sep = "")
  invisible(x)
}

#' @export
str.gpusparse <- function(object, ...) cat(" ", class(object)[[1]], " [", sparse_description(object), "]\n", sep = "")
