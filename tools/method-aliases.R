# The aliases that R wants for each of the installed package's S4 methods, for ?gpuarray.
local({
  namespace <- asNamespace("cudamatrix")
  aliases <- unlist(lapply(methods::getGenerics(namespace), function(name) {
    signatures <- methods::findMethods(name, namespace)@signatures
    vapply(signatures, function(signature) paste(c(name, signature), collapse = ","), "")
  }))
  # These two exist only from R 4.3.
  aliases <- union(aliases, c("%*%,Matrix,gpuarray", "%*%,gpuarray,Matrix"))
  paste0("\\alias{", gsub("%", "\\\\%", sort(aliases, method = "radix")), "-method}")
})
