package relay

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"assent/internal/must"
	"assent/internal/testkit"
)

var (
	script   = strings.Repeat("let a = 1;\n", 100)
	appFiles = fstest.MapFS{
		"index.html":           {Data: []byte("<!doctype html>")},
		"sw.js":                {Data: []byte("// worker")},
		"manifest.webmanifest": {Data: []byte("{}")},
		"assets/main-1a2b.js":  {Data: []byte(script)},
	}
)

type page struct {
	StatusCode int
	Header     http.Header
	Body       string
}

func get(handler http.Handler, path string, header ...string) page {
	request, recorder := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	for field := range slices.Chunk(header, 2) {
		request.Header.Set(field[0], field[1])
	}
	handler.ServeHTTP(recorder, request)
	return page{recorder.Code, recorder.Header(), recorder.Body.String()}
}

func TestTheAppIsServedWithItsTypesAndCacheRulesUnderAnySubPath(t *testing.T) {
	n := onTCP(t, boltStore(t), Options{App: appFiles})
	for _, prefix := range []string{"/", "/tools/approve/", "/assets/"} {
		for name, want := range map[string][3]string{
			"":                     {"<!doctype html>", "text/html; charset=utf-8", "no-cache"},
			"sw.js":                {"// worker", "text/javascript; charset=utf-8", "no-cache"},
			"manifest.webmanifest": {"{}", "application/manifest+json", "no-cache"},
			"assets/main-1a2b.js":  {script, "text/javascript; charset=utf-8", "public, max-age=31536000, immutable"},
		} {
			got := get(n, prefix+name)
			testkit.Equal(t, [3]string{got.Body, got.Header.Get("Content-Type"), got.Header.Get("Cache-Control")}, want)
			testkit.Equal(t, get(n, prefix+name, "If-None-Match", got.Header.Get("ETag")).StatusCode, http.StatusNotModified)
		}
	}
	testkit.Equal(t, get(n, "/tools/a%5Cb").Header.Get("Location"), "./a%5Cb/")
	testkit.Equal(t, get(n, "/tools/%23pair=Ab-_9.").Header.Get("Location"), "./#pair=Ab-_9.")
	for _, path := range []string{"/assets/gone-3c4d.js", "/metrics", "/../go.mod"} {
		got := get(n, path)
		testkit.Equal(t, []any{got.StatusCode, got.Header.Get("Cache-Control")}, []any{http.StatusNotFound, ""})
	}
}

func TestThePolicyAllowsOnlyTheAppsOwnScriptsAndOtherRelays(t *testing.T) {
	policy := get(&app{files: appFiles}, "/").Header.Get("Content-Security-Policy")
	for _, rule := range []string{"default-src 'none';", "script-src 'self';", "frame-ancestors 'none'", "connect-src 'self' wss: "} {
		if !strings.Contains(policy, rule) || strings.Contains(policy, "unsafe") {
			t.Errorf("%q lacks %q, or is unsafe", policy, rule)
		}
	}
}

func TestThePolicyAllowsThePagesOwnInlineScriptByItsHash(t *testing.T) {
	// The hash is the example in the specification of Content Security Policy, level 2.
	const rule = "script-src 'self' 'sha256-qznLcsROx4GACP2dm0UCKCzCG+HiZ1guq6ZZDob/Tng=';"
	files := fstest.MapFS{"index.html": {Data: []byte(`<script>alert('Hello, world.');</script><script src="a.js"></script>`)}}
	testkit.Contains(t, get(&app{files: files}, "/").Header.Get("Content-Security-Policy"), rule)
	dir := t.TempDir()
	must.Do(ExportApp(files, dir))
	testkit.Contains(t, string(must.Get(os.ReadFile(filepath.Join(dir, "_headers")))), rule)
}

func TestFilesAreCompressedForWhoeverTakesThat(t *testing.T) {
	a := &app{files: appFiles}
	zipped := get(a, "/assets/main-1a2b.js", "Accept-Encoding", "br, GZIP;q=0.5")
	testkit.Equal(t, [2]string{zipped.Header.Get("Content-Encoding"), zipped.Header.Get("Vary")}, [2]string{"gzip", "Accept-Encoding"})
	testkit.Equal(t, string(must.Get(io.ReadAll(must.Get(gzip.NewReader(strings.NewReader(zipped.Body)))))), script)
	for _, offer := range []string{"", "br", "gzip;q=0", "gzip; q=0.0"} {
		testkit.Equal(t, get(a, "/assets/main-1a2b.js", "Accept-Encoding", offer, "If-None-Match", zipped.Header.Get("ETag")).Body, script)
	}
}

func TestExportWritesTheAppAndOverwritesOnlyAnEarlierExport(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "site")
	must.Do(ExportApp(appFiles, dir))
	must.Do(ExportApp(fstest.MapFS{"index.html": {Data: []byte("newer")}}, dir))
	read := func(name string) string { return string(must.Get(os.ReadFile(filepath.Join(dir, name)))) }
	testkit.Equal(t, [2]string{read("index.html"), read("assets/main-1a2b.js")}, [2]string{"newer", script})
	testkit.Contains(t, read("_headers"), "script-src 'self';")

	must.Do(os.Remove(filepath.Join(dir, "_headers")))
	testkit.Equal(t, strings.Contains(ExportApp(appFiles, dir).Error(), "holds other files"), true)
	testkit.Equal(t, read("index.html"), "newer")
	testkit.Equal(t, strings.Contains(ExportApp(fstest.MapFS{}, t.TempDir()).Error(), "make build"), true)
}
