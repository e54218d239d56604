# Distances between rows.

setMethod("dist", "gpuarray", function(x, method = "euclidean", diag = FALSE, upper = FALSE, p = 2) {
  usable <- are_operands(x) && NROW(x) > 1 && length(x) > 0
  if (usable) x <- as_matrix(x)
  # On a stand-in, stats resolves the method's name and gives the result's attributes.
  model <- attributes(if (usable) stats::dist(0:1, method, diag, upper, p))
  if (isTRUE(model$method %in% c("euclidean", "maximum", "manhattan"))) {
    out <- host_vector(distances(model$method, x))
    attributes(out) <- c(list(Size = nrow(x), Labels = rownames(x)), model[-1])
  } else {
    out <- on_host("dist", x, method, diag, upper, p)
  }
  attr(out, "call") <- match.call()
  out
})
