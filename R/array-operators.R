# Arithmetic, comparison and logic.

# Beside a class with its own operators, ours downloads the array and calls that class's.
#' @rawNamespace if (getRversion() >= "4.3.0") S3method(chooseOpsMethod, gpuarray, prefer_own_method)
#' @rawNamespace if (getRversion() >= "4.3.0") S3method(chooseOpsMethod, gpusparse, prefer_own_method)
NULL

prefer_own_method <- function(x, y, mx, my, cl, reverse) TRUE

# R 4.2 offers no such choice, so there it is an error. See src/r/conflict.h.
watch_for_operator_conflicts <- function() {
  method <- structure(get("Ops.gpuarray"), tripwire = .Call(C_tripwire))
  for (class in s3_classes(method_table$Ops)) {
    assign(paste0("Ops.", class), method, topenv())
    registerS3method("Ops", class, method, topenv())
  }
}

# Called when R copies our method. identical() and sys.function() do so too, and mean no conflict.
check_method_conflict <- function(unused) {
  if (!is_running(sys.nframe() - 1, list(identical, attached_masks$identical, sys.function))) {
    abort(
      "before R 4.3, an operator cannot combine a device array with an object whose class has operators of its own, ",
      "such as a factor, a date or a data frame: call gathergpu() on the array first"
    )
  }
}
