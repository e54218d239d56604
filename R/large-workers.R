#' Many GPUs and many machines
#'
#' `gpucluster()` prepares a cluster of the parallel package. It attaches cudamatrix on each worker,
#' gives the workers of a machine its GPUs in turn, and divides nine tenths of a card's memory among the
#' workers that share it, through option `cudamatrix.memory_limit`.
#'
#' `blocksgpu()` refers to a variable that holds a block of rows on each worker. [lmfitgpu()] and
#' [glmfitgpu()] fit the rows of all the workers together. The blocks stay where they are, and only
#' triangular factors and a few sums travel.
#'
#' Device arrays, dense, sparse and banded, can be sent to and from workers like any R object. They
#' arrive as copies, on the receiver's device. A process uses one device at a time, so no operation
#' sees two.
#'
#' If a worker dies, the fit is an error. After that, or after an interrupt, parallel leaves replies
#' unread: make a new cluster.
#'
#' This has been tested with two workers that share one card. Several cards and several machines have
#' not been tried.
#'
#' @param cl A cluster, from [parallel::makeCluster()] or the like. cudamatrix must be installed where the
#'   workers run.
#' @param name The name of a variable in each worker's global environment: a device array, or an
#'   ordinary matrix, vector or numeric data frame. A worker may have no rows.
#' @return `gpucluster()` returns, invisibly, a data frame of each worker's `machine`, `backend`, `device`
#'   and `memory_limit`, which is NA for none. `blocksgpu()` returns a reference, and moves no data.
#' @seealso `vignette("large-data", package = "cudamatrix")`
#' @examples
#' cl <- parallel::makeCluster(2)
#' print(gpucluster(cl))
#' invisible(parallel::clusterApply(cl, split(mtcars, mtcars$am), function(cars) {
#'   x <<- creategpu(cbind(intercept = 1, weight = cars$wt))
#'   y <<- cars$mpg
#'   NULL
#' }))
#' lmfitgpu(blocksgpu(cl, "x"), blocksgpu(cl, "y"))
#' parallel::stopCluster(cl)
#' @export
gpucluster <- function(cl) {
  check_cluster(cl)
  workers <- do.call(rbind, ask_workers(cl, introduce_worker))
  workers$device <- devices_in_turn(workers$machine, workers$devices)
  cards <- paste(workers$machine, unlist(ask_workers(cl, take_device, each = workers$device)))
  workers$backend <- unlist(ask_workers(cl, gpubackend))
  sharers <- as.vector(table(cards)[cards])
  workers$memory_limit <- unlist(ask_workers(cl, share_memory, each = sharers))
  invisible(workers[c("machine", "backend", "device", "memory_limit")])
}

check_cluster <- function(cl) {
  if (!inherits(cl, "cluster") || length(cl) == 0) {
    abort("'cl' must be a cluster, such as parallel::makeCluster() makes, not ", kind_text(cl))
  }
}

devices_in_turn <- function(machines, counts) (stats::ave(counts, machines, FUN = seq_along) - 1L) %% counts + 1L

introduce_worker <- function() {
  if (!"package:cudamatrix" %in% search()) attachNamespace("cudamatrix")
  data.frame(machine = Sys.info()[["nodename"]], devices = length(list_devices()))
}

# A scheduler may number the cards differently for each worker, so this says which card it is.
take_device <- function(device) {
  device <- gpudevice(device)
  list_devices()[[device]]$uuid
}

share_memory <- function(sharers) {
  limit <- getOption("cudamatrix.memory_limit")
  if (sharers > 1) limit <- min(limit, floor(0.9 * device_capacity() / sharers))
  options(cudamatrix.memory_limit = limit)
  if (is.null(limit)) NA_real_ else limit
}

# `requests` numbers the messages. `held` is what a worker keeps for the length of a fit.
messaging <- list2env(list(requests = 0, held = NULL))

# Calls one of the package's functions on every worker, with its own element of `each`, if given, in
# front of the other arguments. A worker's warnings and errors are raised here.
ask_workers <- function(cl, f, ..., each = NULL) {
  request <- messaging$requests <- messaging$requests + 1
  shared <- list(...)
  arguments <- lapply(seq_along(cl), function(k) c(as.list(each[k]), shared))
  replies <- tryCatch(parallel::clusterApply(cl, arguments, answer, f, request), error = function(e) {
    abort("a worker has died, or cannot load cudamatrix: ", conditionMessage(e))
  })
  if (!all(vapply(replies, function(reply) is.list(reply) && identical(reply$cudamatrix_request, request), NA))) {
    abort("the cluster has unread replies from a call that was interrupted or failed: make a new cluster")
  }
  for (text in unique(unlist(lapply(replies, `[[`, "warnings")))) warning(text, call. = FALSE)
  for (k in seq_along(replies)) {
    error <- replies[[k]]$error
    if (!is.null(error)) abort("worker ", k, ": ", error$text, class = error$class)
  }
  lapply(replies, `[[`, "value")
}

answer <- function(arguments, f, request) {
  out <- list(cudamatrix_request = request)
  keep_warning <- function(w) {
    out$warnings <<- c(out$warnings, conditionMessage(w))
    invokeRestart("muffleWarning")
  }
  keep_error <- function(e) {
    kinds <- intersect(class(e), c("cudamatrix_out_of_memory", "cudamatrix_device_error"))
    out$error <<- list(text = conditionMessage(e), class = kinds)
    NULL
  }
  run <- function() withCallingHandlers(do.call(f, arguments, quote = TRUE), warning = keep_warning)
  value <- tryCatch(run(), error = keep_error)
  c(out, list(value = value))
}
