# Device arrays among S4 classes, and methods on the S4 generics of other packages. The package has no
# S4 generics itself, since those would change how ordinary calls behave.

# S4 picks the method whose classes are the fewest steps away, and counts ANY as one step past the
# last superclass. The filler classes put it far enough away for our (Matrix, gpuarray) methods to
# beat Matrix's (dgeMatrix, ANY).
methods::setOldClass(c("gpuarray", "gpuobject", paste0("gpufiller", 1:20)))
methods::setOldClass(c("gpusparse", "gpuobject"))
methods::setOldClass(c("gpubanded", "gpusparse"))
methods::setOldClass(c("gpuqr", "qr"))

# For the first class of each kind of dense array, the class of its ordinary twin.
ordinary_classes <- c(
  gpuvector = "numeric", gpuinteger = "integer", gpulogical = "logical", gpumatrix = "matrix", gpundarray = "array"
)

# A slot, or as(), that asks for the ordinary class gets the ordinary twin. A method gets the array itself.
for (class in names(ordinary_classes)) {
  methods::setOldClass(c(class, "gpuarray"))
  methods::setIs(
    class, ordinary_classes[[class]],
    coerce = function(from) to_host(from), replace = function(from, value) value
  )
}
rm(class)

# Holds the classes and methods that are set at run time, as our namespace is sealed by then.
late_metadata <- list2env(list(.packageName = "cudamatrix"))

# Far enough for our methods on a generic to beat those for the ordinary class, and nearer than ANY.
twin_distance <- 10

# Links a class to its twin's class and to all that lies beyond that. A class union that another package has
# made does not know of ours, and setIs() would take half a second to tell those of Matrix alone.
with_twin_links <- function(definition, twin) {
  to_twin <- definition@contains[[twin]]
  to_twin@distance <- twin_distance
  definition@contains[[twin]] <- to_twin
  for (onward in methods::getClassDef(twin)@contains) {
    name <- onward@superClass
    link <- if (name %in% names(definition@contains)) definition@contains[[name]] else to_twin
    link@superClass <- name
    link@distance <- twin_distance + onward@distance
    definition@contains[[name]] <- link
  }
  # Dispatch goes by this order before it looks at distances.
  definition@contains <- definition@contains[base::order(vapply(definition@contains, methods::slot, 1, "distance"))]
  definition
}

join_class_unions <- function() {
  # R caches the classes in a namespace after .onLoad(), over any others.
  where <- if (environmentIsLocked(topenv())) late_metadata else topenv()
  for (class in names(ordinary_classes)) {
    definition <- with_twin_links(methods::getClassDef(class, topenv()), ordinary_classes[[class]])
    methods::assignClassDef(class, definition, where, force = TRUE)
  }
}

# Whether `generic` is an S4 generic that gives ordinary arrays the row's function.
extends_row <- function(generic, row) {
  if (!methods::is(generic, "genericFunction") || generic@generic != row$name) {
    return(FALSE)
  }
  default <- methods::getMethod(generic, rep("ANY", length(generic@signature)), optional = TRUE)
  calls_home <- !is.null(default) &&
    (identical(body(default), body(home_function(row))) || all(c(row$home, row$name) %in% all.names(body(default))))
  (generic@package == row$home || calls_home) && as.character(row$device[[1]]) %in% names(formals(generic))
}

set_row_method <- function(generic, row, signatures) {
  formals <- formals(generic)
  row$arguments <- as_symbols(names(formals))
  method <- dispatching_function(formals, quote(row), list2env(list(row = row), parent = topenv()))
  for (signature in signatures) methods::setMethod(generic, signature, method, where = late_metadata)
}

# Each way to give some of the arguments one of `ours`, and the rest `other`.
signatures_with <- function(arguments, ours, other) {
  ways <- expand.grid(sapply(arguments, function(name) c(ours, other), simplify = FALSE), stringsAsFactors = FALSE)
  lapply(base::which(base::rowSums(ways != other) > 0), function(k) unlist(ways[k, , drop = FALSE]))
}

s4_classes <- function(row) if ("gpusparse" %in% row$classes) "gpuobject" else row$classes

extend_generic <- function(generic, row) {
  # A method on `...` needs one class for all the arguments. Ours leaves ordinary ones to base R.
  arguments <- intersect(generic@signature, vapply(row$device, as.character, ""))
  signatures <- if (identical(arguments, "...")) list("ANY") else signatures_with(arguments, s4_classes(row), "ANY")
  # R's own generics for norm() and rcond() have such a method, which would tie with ours.
  if (length(generic@signature) > 1 && methods::existsMethod(generic, c("ANY", "missing"))) {
    signatures <- c(signatures, lapply(s4_classes(row), c, "missing"))
  }
  if (length(arguments) > 0) set_row_method(generic, row, signatures)
}
