#' Base R matrix code on the GPU
#'
#' Wrap data in [creategpu()] and base R code runs on the GPU, with base R's answers. Without a
#' GPU the same code runs on the CPU. `vignette("cudamatrix")` gets you started.
#'
#' @section Help pages:
#' | Family | Pages |
#' |---|---|
#' | Device arrays | [gpuarray], [creategpu], [zerosgpu], [masks] |
#' | Linear algebra | [factorizations], [lugpu], [blas1], [blas2], [blas3] |
#' | Statistics | [statistics], [lmfitgpu], [glmfitgpu], [random] |
#' | Sparse and banded | [sparsegpu], [bandedgpu], [cggpu], [ilugpu] |
#' | Large data | [mmgpu], [gpucluster] |
#' | RCUDA's element-wise functions | [named] |
#' | The device | [gpubackend], [gpustats] |
#'
#' @section Settings:
#' \describe{
#'   \item{Environment variable `CUDAMATRIX_BACKEND`}{`auto` (the default) uses the GPU if there is
#'     one, and otherwise the CPU, with a message that says why. `cuda` makes a missing GPU an
#'     error. `cpu` never looks for one. It is read at first use.}
#'   \item{Option `cudamatrix.memory_limit`}{The most bytes that arrays may take. The default is
#'     the card's memory, or half of the machine's on the CPU back end. The libraries' workspaces
#'     and a 64 MiB buffer come on top.}
#'   \item{Option `cudamatrix.implicit`}{What happens when a function with no device method
#'     downloads an array: `"allow"` (the default), `"warn"` or `"error"`.}
#'   \item{Option `cudamatrix.threads`}{The threads that copy large arrays to and from the GPU. The
#'     default is the number of cores that the process may use, up to 16.}
#' }
#'
#' @section Memory:
#' The package runs R's garbage collector often enough that garbage and idle memory stay within four
#' times the bytes of the arrays in use, or an eighth of the card if that is more. [gc()] then gives back
#' all but about 200 MiB of what no array uses. CUDA and its libraries hold some hundreds of MiB besides,
#' and the driver rounds a large array up to a multiple of 2 MiB.
#'
#' @section Errors:
#' Errors inherit from `cudamatrix_error`, and name the call in your code.
#' `cudamatrix_out_of_memory` means that a request did not
#' fit even after garbage collection, and `cudamatrix_device_error` that the GPU is missing or has
#' failed. [Iterative solvers][cggpu] raise `cudamatrix_not_converged`. The inputs of a failed call are intact.
#'
#' After a fault that CUDA cannot recover from, the device's arrays are lost, and every later call says
#' that R must be restarted.
#'
#' A process forked after the first use of the GPU, as by [parallel::mclapply()], cannot use it and
#' gets an error. Fork earlier, or use [parallel::makeCluster()].
#'
#' @examples
#' x <- creategpu(as.matrix(trees))
#' gathergpu(solve(crossprod(x)))
#' @useDynLib cudamatrix, .registration = TRUE, .fixes = "C_"
#' @importFrom stats median prcomp quantile
#' @importFrom utils head tail
#' @keywords internal
"_PACKAGE"
