package relay

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"
	"time"

	"assent/wire"
)

// contentPolicy lets the app run only its own files, and the scripts inside its page, whose hashes fill the gap.
// The app may connect anywhere that is encrypted or on loopback, since one app holds hosts on different relays.
const contentPolicy = "default-src 'none'; script-src 'self'%s; style-src 'self'; img-src 'self' data: blob:; " +
	"font-src 'self'; media-src 'self' blob:; manifest-src 'self'; worker-src 'self'; " +
	"connect-src 'self' wss: ws://localhost:* ws://127.0.0.1:*; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

var inlineScript = regexp.MustCompile(`(?s)<script>(.*?)</script>`)

// appHeaders returns the headers that go with every file of an app with this index.html.
func appHeaders(page []byte) [][2]string {
	var hashes []byte
	for _, script := range inlineScript.FindAllSubmatch(page, -1) {
		sum := wire.Sum(script[1])
		hashes = fmt.Appendf(hashes, " 'sha256-%s'", base64.StdEncoding.EncodeToString(sum[:]))
	}
	return [][2]string{
		{"Content-Security-Policy", fmt.Sprintf(contentPolicy, hashes)},
		{"Cross-Origin-Opener-Policy", "same-origin"},
		{"Permissions-Policy", "camera=(self), microphone=(), geolocation=()"},
		{"Referrer-Policy", "no-referrer"},
		{"X-Content-Type-Options", "nosniff"},
	}
}

// appTypes are the media types that browsers check strictly, and that the operating system's table may lack or get wrong.
var appTypes = map[string]string{
	".css":         "text/css; charset=utf-8",
	".html":        "text/html; charset=utf-8",
	".js":          "text/javascript; charset=utf-8",
	".webmanifest": "application/manifest+json",
}

// hashedFolder holds the files whose names change with their content.
const hashedFolder = "assets/"

// app serves the app's files. Each is read and compressed when it is first asked for.
type app struct {
	files fs.FS
	cache sync.Map // name → *appFile
}

type appFile struct {
	plain, zipped []byte
	tag           string
}

func (a *app) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	var page []byte
	if _, index := a.find("/"); index != nil {
		page = index.plain
	}
	for _, field := range appHeaders(page) {
		header.Set(field[0], field[1])
	}
	name, file := a.find(r.URL.Path)
	if file == nil {
		a.miss(w, r)
		return
	}
	header.Set("Cache-Control", "no-cache")
	if strings.HasPrefix(name, hashedFolder) {
		header.Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	if kind := mediaType(name); kind != "" {
		header.Set("Content-Type", kind)
	}
	header.Set("Vary", "Accept-Encoding")
	body, tag := file.plain, file.tag
	if len(file.zipped) < len(body) && acceptsGzip(r) {
		body, tag = file.zipped, tag+"-gzip"
		header.Set("Content-Encoding", "gzip")
	}
	header.Set("ETag", `"`+tag+`"`)
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(body))
}

// miss handles a path that names no file. If the last segment has no dot, it is taken to be the app's folder and gets a
// trailing slash, because the app's links are relative to that folder. The redirect is relative too, since only the browser
// knows what prefix a proxy has stripped.
func (a *app) miss(w http.ResponseWriter, r *http.Request) {
	_, last := path.Split(r.URL.Path)
	if a.files != nil && strings.HasPrefix(last, "#pair=") {
		// The program that showed an invitation has written its # as %23.
		w.Header().Set("Location", "./#"+url.PathEscape(last[1:]))
		w.WriteHeader(http.StatusFound)
		return
	}
	if a.files == nil || last == "" || strings.Contains(last, ".") {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Location", "./"+url.PathEscape(last)+"/")
	w.WriteHeader(http.StatusFound)
}

// find drops folders from the front of a path until it names a file, so that the app works under
// a sub-path whether or not the proxy strips it.
func (a *app) find(urlPath string) (string, *appFile) {
	const deepest = 16
	if urlPath == "" || strings.HasSuffix(urlPath, "/") {
		urlPath = "index.html"
	}
	if a.files == nil || strings.Count(urlPath, "/") > deepest {
		return "", nil
	}
	for name, more := urlPath, true; more; _, name, more = strings.Cut(name, "/") {
		if file := a.load(name); file != nil {
			return name, file
		}
	}
	return "", nil
}

func (a *app) load(name string) *appFile {
	if file, found := a.cache.Load(name); found {
		return file.(*appFile)
	}
	plain, err := fs.ReadFile(a.files, name)
	if err != nil {
		return nil
	}
	var zipped bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&zipped, gzip.BestCompression)
	_, _ = zipper.Write(plain) // A buffer takes everything.
	_ = zipper.Close()
	file := &appFile{plain: plain, zipped: zipped.Bytes(), tag: wire.Sum(plain).String()[:20]}
	a.cache.Store(name, file)
	return file
}

func mediaType(name string) string {
	if kind, found := appTypes[path.Ext(name)]; found {
		return kind
	}
	return mime.TypeByExtension(path.Ext(name))
}

func acceptsGzip(r *http.Request) bool {
	for offer := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		if coding, params, _ := mime.ParseMediaType(offer); coding == "gzip" {
			weight, weighed := params["q"]
			return !weighed || strings.Trim(weight, "0.") != ""
		}
	}
	return false
}
