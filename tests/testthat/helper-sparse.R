# Matrix is the reference for sparse results, and base R on the dense twin where Matrix has no method.

random_sparse <- function(rows, cols, density = 0.3) {
  x <- random_matrix(rows, cols) * (runif(rows * cols) < density)
  as_general(x)
}

as_general <- function(x) {
  loadNamespace("Matrix")
  methods::as(methods::as(x, "CsparseMatrix"), "generalMatrix")
}

is_matrix_class <- function(x) methods::is(x, "Matrix")

# Matrix's versions differ in which empty labels they keep.
densified <- function(x) {
  if (is.list(x) && !is.object(x)) {
    return(lapply(x, densified))
  }
  if (is_matrix_class(x)) x <- as.matrix(x)
  if (is.matrix(x) && all(lengths(dimnames(x)) == 0)) dimnames(x) <- NULL
  x
}

# `f` as it is where Matrix is attached.
with_matrix_generics <- function(f) {
  if (is.primitive(f)) {
    return(f)
  }
  generics <- sapply(c("crossprod", "tcrossprod"), methods::getGeneric, where = asNamespace("Matrix"))
  `environment<-`(f, list2env(generics, parent = environment(f)))
}

# Runs `f` with each sparse argument stored by `store`, and the other arguments on either side.
expect_like_matrix <- function(f, ..., store = creategpu, dense_reference = FALSE, tolerance = 1e-13, info = NULL) {
  arguments <- list(...)
  expected <- densified(
    if (dense_reference) outcome(f, densified(arguments)) else outcome(with_matrix_generics(f), arguments)
  )
  for (place in list(identity, to_device)) {
    moved <- lapply(arguments, function(x) if (is_matrix_class(x)) store(x) else place(x))
    actual <- gathergpu(with_options(list(cudamatrix.implicit = "error"), outcome(f, moved)))
    if (is_matrix_class(actual)) methods::validObject(actual)
    failed <- inherits(actual, "error") || inherits(expected, "error")
    problem <- difference(if (inherits(actual, "error")) actual else densified(actual), expected, tolerance, 1, FALSE)
    if (failed && is.null(problem) && !inherits(actual, "cudamatrix_error")) problem <- "the error is not ours"
    if (!is.null(problem)) break
  }
  expect(is.null(problem), paste(
    brief(substitute(f)), toString(info), problem, "\n  got:", brief(actual), "\n  expected:", brief(expected)
  ))
}

# The five-point stencil on a grid. `wind` makes it unsymmetric.
grid_matrix <- function(side, wind = 0, shift = 0) {
  line <- Matrix::bandSparse(side, k = -1:1, diagonals = lapply(c(-1 - wind, 2 + shift / 2, -1 + wind), rep, side))
  as_general(Matrix::kronecker(line, Matrix::Diagonal(side)) + Matrix::kronecker(Matrix::Diagonal(side), line))
}

relative_residual <- function(a, x, b) sqrt(sum((b - as.vector(a %*% as.vector(x)))^2) / sum(b^2))

storages <- list(sparse = function(x) creategpu(x), banded = function(x) bandedgpu(x))
