# Times RcppML's nmf on a matrix that is in memory already, with ever more iterations, until its
# error is low enough. A start that stalls above that is given up for the next, at no charge.
# Prints the iterations, the seconds and the error of its best run.
# Usage: Rscript rcppml.R FILE RANK ERROR, where FILE has the doubles that bench_peers.py writes.
suppressMessages(library(Matrix))
arguments <- commandArgs(trailingOnly = TRUE)
numbers <- readBin(arguments[1], "double", file.size(arguments[1]) / 8)
entries <- matrix(numbers, ncol = 3)
a <- sparseMatrix(entries[, 1], entries[, 2], x = entries[, 3], index1 = FALSE)
if (2 * nrow(entries) > prod(dim(a))) a <- as.matrix(a)

enough <- as.numeric(arguments[3])
best <- c(0, 0, Inf)
for (seed in 1:3) {
    last <- Inf
    for (iterations in unique(round(3 * 1.4^(0:14)))) {
        seconds <- system.time(
            fit <- RcppML::nmf(a, as.integer(arguments[2]), tol = 0, maxit = iterations, verbose = FALSE, seed = seed)
        )[["elapsed"]]
        h <- fit$d * fit$h
        error <- sqrt(sum(entries[, 3]^2) - 2 * sum(crossprod(fit$w, a) * h) + sum(crossprod(fit$w) * tcrossprod(h)))
        if (error < best[3]) best <- c(iterations, seconds, error)
        if (error <= enough || last - error < (error - enough) / 20) break
        last <- error
    }
    if (best[3] <= enough) break
}
cat(format(best, digits = 10))
