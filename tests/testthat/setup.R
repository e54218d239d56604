library(cudamatrix)
options(cudamatrix.threads = 2)

# Starts the device, so that a missing GPU stops the suite when CUDAMATRIX_BACKEND asks for one.
cat("Back end:", suppressMessages(gpubackend()), "\n")
