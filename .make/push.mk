BENCHES += bench-push

web/dist/app/sw.js: web/native/bridge.ts
test-browser: bin/shade tool-dbus tool-firefox tool-libnotify tool-geckodriver tool-webkit tool-xvfb
bench-app: bin/shade tool-dbus

.PHONY: bin/shade bench-push

bin/shade:
	$(GO_BUILD) -o $@ ./e2e/banners/shade

bench-push:
	go test -run '^$$' -bench ThousandDevices -benchtime 5x ./push
