#' Device arrays
#'
#' A device array, made by [creategpu()], is a real R vector, matrix or array whose data live on the
#' device. Functions give it base R's value, type, attributes and errors. Those listed below run on the
#' device. Any other reads a copy that is downloaded on first touch;
#' `options(cudamatrix.implicit = "warn")` shows where that happens.
#'
#' @eval c("@section On the device:", asNamespace("cudamatrix")$function_list("dense"))
#' @section On the device:
#' So do the functions that base R builds from these, such as `det`, `head`, `tail`, `xor` and `dimnames<-`.
#' `apply` runs there on a matrix, with `sum`, `mean`, `min`, `max`, `var` or `sd`, and the distribution
#' functions without `ncp`. See also [factorizations], [statistics] and [masks].
#'
#' Host and device operands mix freely, and results stay on the device. The exceptions are a
#' reduction to one number, `range`, `quantile`, `dist`, `kmeans` and a single element `x[i]`, which
#' are ordinary R values. [gathergpu()], `as.vector`, `as.numeric`, `as.integer`, `as.logical`,
#' `as.list` and `as.data.frame` download.
#'
#' @section Fusion:
#' An element-wise call checks shapes and types at once, and computes later. When its values are
#' needed, the whole expression runs as one pass with no temporaries, together with the reduction
#' that it feeds. A result that is needed again and again is stored. `t(x)` costs nothing in a product.
#' Replacing a few elements does not copy the array, and still leaves earlier copies alone.
#'
#' On the GPU, an expression that runs often is compiled, by a short-lived process in the background. That
#' changes its speed and never its result.
#'
#' @section Differences from base R:
#' * Warnings that depend on values, such as "NaNs produced" or integer overflow, are not raised.
#' * Results agree to rounding. `+`, `-`, `*`, `/` and `sqrt` have R's bits, and the same inputs
#'   always give the same bits on the same machine. Distribution functions agree with `stats` to a
#'   relative 1e-12, or 1e-9 in far tails and at large parameters.
#' * In single precision, an element-wise result is within 2 units in the last place, and a comparison is
#'   exact. Sums are accumulated in double.
#' * Where NA meets NaN either may result. In a single-precision product or solve, NA becomes NaN.
#' * `max.col` breaks ties at random as base R does, but with other draws.
#' * In single precision, `solve` and `qr` take their default `tol` from that precision.
#' * On the GPU, `solve`, `det`, `qr`, `svd` and `eigen` refuse a matrix of more than 2^31 - 1
#'   elements (46,340 rows if square), beyond which cuSOLVER is not reliable. With CUDA 12 the limit
#'   of a symmetric `eigen` is 32,768 rows.
#'
#' @section Calls that download:
#' These give the right result, on the host:
#' * `c`, `ifelse`, and the groups `Math` and `Summary`, when the first argument is ordinary. Write
#'   `max(x, 0)`, not `max(0, x)`.
#' * Calls from another package's code to a function that base R does not make generic, such as
#'   `rowSums` or `ifelse`.
#' * `solve`, `chol`, `det` and `rcond` of a matrix that holds NA, NaN or Inf.
#' * `qr(LAPACK = TRUE)`, and `eigen` of an unsymmetric matrix before CUDA 12.6 Update 2.
#' * An operation with a Matrix object that is not [on the device][sparsegpu], or with an operand of
#'   another class.
#'
#' @section Where the class shows:
#' A device array has a class, which its ordinary twin lacks. Test for it with [isgpu()]. S4 slots, methods
#' and [methods::as()] take it as `numeric`, `integer`, `logical`, `matrix` or `array`, and vctrs and dplyr
#' combine it with ordinary vectors. `all.equal` compares the two in either order, and in your own code so do
#' `identical` and `is.vector`. In these cases, call [gathergpu()] first:
#'
#' | Case | Examples |
#' |---|---|
#' | A package's code tests `is.vector()` or `identical()` | `rle`, `embed`, `stack`, `toeplitz`, `diffinv`, `PP.test` |
#' | It refuses whatever has a class | `dplyr::if_else`; `Matrix::Diagonal`, though plain `Diagonal` works |
#' | It has S3 methods for matrices, and `dim` was changed without dispatch | after `structure(x, dim = )` |
#' | Before R 4.3, an operator meets another class with operators | `x + date`, `x == factor` |
#'
#' Base code that copies attributes can leave the class on a result of its own, as `stats::fft(x)` does. Such
#' a result has the right values and behaves by its real type, and [gathergpu()] removes the class.
#'
#' @section Saving:
#' [saveRDS()] and [save()] store the values as plain R data, with their names and storage type. The
#' file opens in any R, with or without a GPU or this package, and in every later version of it.
#'
#' A [freed][freegpu] array is saved without values, and loads as freed; only such an array needs the
#' package to load. With `version = 2` it is saved as NA, which this package's functions refuse.
#'
#' R can drop what lets a loaded array be written in place: with `version = 2`, and when it saves again an
#' unused array that an earlier version wrote or that base code was the last to read. The in-place functions
#' then ask for [creategpu()].
#'
#' @section Compiled code:
#' C code may keep a pointer to an array's values, and write through it between calls into R, as
#' [numericDeriv()] does. To see those writes without copying a large array at each use, the package makes
#' its host copy read-only, and handles the signal `SIGSEGV` that the first write raises. Other faults go to
#' R's own handler.
#'
#' @examples
#' x <- creategpu(as.matrix(trees))
#' centred <- sweep(x, 2, colMeans(x))
#' crossprod(centred) / (nrow(x) - 1)
#' sum(dnorm(x[, "Height"], 76, 6, log = TRUE))
#' @name gpuarray
#' @aliases gpumatrix gpuvector gpuinteger gpulogical gpundarray
NULL

#' Statistics on the device
#'
#' Given a device array, these functions of base R and `stats` run on the device, and return their
#' usual result.
#'
#' | Function | On the device | Result |
#' |---|---|---|
#' | [cov()], [cor()], [var()] | Pearson and Spearman, with every `use` | device matrix |
#' | [cov2cor()], [scale()], [mahalanobis()], [rowsum()] | all | device array |
#' | [prcomp()] | all | ordinary, with the scores `x` on the device |
#' | [dist()] | Euclidean, Manhattan and maximum | ordinary |
#' | [kmeans()] | `algorithm = "Lloyd"` or `"Forgy"` | ordinary |
#'
#' Other methods download their input. That includes the default algorithm of `kmeans`, which moves one
#' point at a time. Lloyd's gives R's clusters from the same centres or the same seed. Principal
#' components may differ in sign.
#'
#' Data are centred before they are multiplied, and distances come from differences, so points far from
#' the origin keep their digits. Distances between single-precision points have that precision.
#' `cor`, `cov` and `kmeans` scale data whose squares would overflow or
#' underflow. Pairwise-complete statistics come from a few matrix products. Pairs for
#' which those would lose digits are recomputed from their own rows, as are Spearman's ranks for columns
#' with missing values, which is much slower.
#'
#' @seealso [lmfitgpu()], [glmfitgpu()]
#' @examples
#' x <- creategpu(airquality[1:4])
#' cor(x, use = "pairwise.complete.obs")
#' arrests <- scale(creategpu(USArrests))
#' summary(prcomp(arrests))
#' kmeans(arrests, 3, algorithm = "Lloyd")$size
#' @name statistics
NULL
