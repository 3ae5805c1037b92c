package mask

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// containers run a program in a container, after "exec" or "run".
var containers = strings.Fields(`docker podman nerdctl docker-compose podman-compose kubectl oc`)

// elsewhere keeps in view the program that follows a host or a container with a name such as "shop-auth".
func (r *roles) elsewhere(name string, args []*syntax.Word) {
	if slices.Contains(containers, name) {
		at := slices.IndexFunc(args, func(arg *syntax.Word) bool { return arg.Lit() == "exec" || arg.Lit() == "run" })
		if at < 0 {
			return
		}
		args = args[at+1:]
	} else if name != "ssh" {
		return
	}
	// A word after a flag may be that flag's value, or the host or container. The first word that follows no flag is the host or container, or comes after it.
	afterFlag := false
	for i, arg := range args {
		isFlag := strings.HasPrefix(arg.Lit(), "-")
		if !isFlag && i+1 < len(args) && SecretName(arg.Lit()) && !Opaque(args[i+1].Lit()) {
			r.keep(args[i+1])
		}
		if !isFlag && !afterFlag {
			return
		}
		afterFlag = isFlag
	}
}
