"""Recognising names: of samples across two files, and of the columns that people commonly add."""

import re
from collections import defaultdict
from collections.abc import Iterable


def _set_of(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Headings are in the form that `heading` gives.
CLASS_HEADINGS = _set_of(
    "class classes classlabel classname label labels diagnosis phenotype subtype outcome response "
    "condition category target type tumortype tumourtype cancertype status group y"
)
PATIENT_HEADINGS = _set_of("patient patientid subject subjectid individual donor case caseid")
SAMPLE_HEADINGS = PATIENT_HEADINGS | _set_of("sample samples sampleid samplename id name barcode array geoaccession")
GENE_HEADINGS = _set_of(
    "gene genes geneid genename genesymbol symbol hugosymbol probe probes probeid probeset probesetid idref feature "
    "featureid ensembl ensemblid ensemblgeneid entrezid entrezgeneid entrezgene transcriptid geneaccessionnumber"
)
ID_HEADINGS = GENE_HEADINGS | SAMPLE_HEADINGS
DESCRIPTION_HEADINGS = _set_of("description genedescription title genetitle")
SUMMARY_HEADINGS = _set_of(
    "total totals grandtotal sum mean average avg median sd std stdev stddev sem variance basemean aveexpr "
    "foldchange logfc log2fc log2foldchange pvalue pval padj adjpval fdr qvalue"
)
CLINICAL_WORDS = _set_of(
    "age sex gender bmi stage grade size weight purity rin survival os pfs dfs rfs followup time days months years "
    "event status batch"
)
DESIGN_HEADINGS = _set_of("batch split fold")
# These often hold numbers, but never expression values.
ABOUT_SAMPLES = CLASS_HEADINGS | SAMPLE_HEADINGS | DESIGN_HEADINGS | CLINICAL_WORDS
ABOUT_GENES = GENE_HEADINGS | DESCRIPTION_HEADINGS | SUMMARY_HEADINGS
ABOUT_GENES |= _set_of("identifier chr chromosome start end strand length min max")
HTSEQ_COUNTERS = _set_of("__no_feature __ambiguous __too_low_aQual __not_aligned __alignment_not_unique")


def heading(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def is_about_samples(name: str) -> bool:
    """Whether a heading such as "Class" or "Age (years)" marks something other than a gene."""
    words = re.findall(r"[^\W_]+", name.casefold())
    # A longer phrase may be a gene's full name; one that ends in a number may be its symbol, as OS-9 is.
    is_clinical = len(words) <= 3 and not CLINICAL_WORDS.isdisjoint(words) and not words[-1].isdecimal()
    return is_clinical or "".join(words) in ABOUT_SAMPLES


def loose(name: str) -> str:
    """A name without what R or a typist changes: case, the kind of punctuation, an X before a digit."""
    return re.sub(r"^x(?=\d)", "", re.sub(r"[\W_]+", ".", name.strip().casefold()))


def match_names(ours: Iterable[str], theirs: Iterable[str]) -> dict[str, str]:
    """Pair names that are equal, then those of the rest that are loosely equal to exactly one other."""
    our_names, their_names = set(ours), set(theirs)
    matches = {name: name for name in our_names & their_names}
    our_rest, their_rest = _by_loose_name(our_names - their_names), _by_loose_name(their_names - our_names)
    for key in our_rest.keys() & their_rest.keys():
        if len(our_rest[key]) == len(their_rest[key]) == 1:
            matches[our_rest[key][0]] = their_rest[key][0]
    return matches


def numbered_samples(count: int) -> list[str]:
    return [f"sample {number}" for number in range(1, count + 1)]


def numbered_genes(count: int) -> list[str]:
    # With the total in each name, a model can't be applied to another platform's nameless genes.
    return [f"gene {number} of {count}" for number in range(1, count + 1)]


def made_unique(names: Iterable[str]) -> list[str]:
    """For annotation columns, which are picked by name."""
    unique: dict[str, None] = {}
    for place, name in enumerate(names, start=1):
        name = name or f"column {place}"
        while name in unique:
            name = f"{name} ({place})"
        unique[name] = None
    return list(unique)


def _by_loose_name(names: Iterable[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[loose(name)].append(name)
    return groups
