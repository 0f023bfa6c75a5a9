# Writes the example files beside this script: Rscript resources/example/export.R
# Needs the Bioconductor data package ALL (Debian: r-bioc-all). See README.md here for credit and licence.

suppressMessages(library(ALL))
data(ALL)

folder <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))

subtype <- as.character(ALL$mol.biol)
leukaemia <- ALL[, subtype %in% names(which(table(subtype) >= 5))]
subtype <- as.character(leukaemia$mol.biol)

# Every tenth patient of each subtype plays a new patient, and is left out of the study.
is_new <- ave(seq_along(subtype), subtype, FUN = seq_along) %% 10 == 0

write_tsv <- function(table, connection) {
  write.table(table, connection, sep = "\t", quote = FALSE, row.names = FALSE)
}

export <- function(name, patients) {
  values <- round(exprs(leukaemia)[, patients], 2)
  write_tsv(
    data.frame(probe = rownames(values), values, check.names = FALSE),
    gzfile(file.path(folder, paste0(name, ".tsv.gz")), compression = 9)
  )
  write_tsv(
    data.frame(sample = colnames(values), subtype = subtype[patients]),
    file.path(folder, paste0(name, ".labels.tsv"))
  )
}

export("leukaemia", !is_new)
export("new-patients", is_new)
