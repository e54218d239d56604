# Distances between rows.

row_distances <- function(x, method = "euclidean", diag = FALSE, upper = FALSE, p = 2) {
  # On a stand-in, stats resolves the method's name and gives the result's attributes.
  model <- attributes(stats::dist(0:1, method, diag, upper, p))
  if (NROW(x) < 2 || length(x) == 0 || !model$method %in% c("euclidean", "maximum", "manhattan")) {
    return(NULL)
  }
  x <- as_matrix(x)
  out <- host_vector(distances(model$method, x))
  attributes(out) <- c(list(Size = nrow(x), Labels = rownames(x)), model[-1])
  with_call_of(out, parent.frame())
}

distances_on_host <- function(...) with_call_of(on_host("dist", ...), parent.frame())

with_call_of <- function(distances, frame) `attr<-`(distances, "call", do.call(match.call, list(), envir = frame))
