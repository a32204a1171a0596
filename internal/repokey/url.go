package repokey

// URL gives the normalised URL of a repo as Parse reads it, for FileHash. A key does not tell its URL.
func URL(repo string) (url string, ok bool) {
	if url, ok = Normalise(repo); ok {
		return url, true
	}
	return normaliseBare(repo)
}
