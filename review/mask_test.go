package review_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"assent/review"
)

const keyLine = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW"

// In these texts the part between ‹ and › is covered, and nothing else.
var maskExamples = []string{
	`curl -H "Authorization: Bearer ‹abc.def-123›" https://example.com`,
	`curl -H 'X-Api-Key: ‹abc123›' -u me:‹hunter2› "https://example.com/?page=2&access_token=‹abc›&x=1"`,
	`git clone https://me:‹p@ss›@git.example/app && psql postgres://me:‹hunter2›@db/app`,
	`export API_KEY=‹abc123›; DB_PASSWORD='‹p@ss w$rd;x›' ./run`,
	`mysql -u root -p‹hunter2› app; mysql -p app; mkdir -p dir`,
	`sshpass -p ‹hunter2› ssh web; docker login --password ‹hunter2› --no-password next`,
	`{"password": "‹hunter2›", "clientSecret":"‹abc›", "user": "me"}`,
	`curl -d "{\"token\": \"‹abc123›\"}" example.com`,
	`python3 -c "api_key = '‹abc123›'; token=get_token(); secret=os.environ['S']"`,
	`‹` + fakeToken + `› is the token, and the password is ‹hunter2› here. Don't share ‹` + fakeKey + `›.`,
	"-----BEGIN OPENSSH PRIVATE" + " KEY-----\n‹" + keyLine + "›\n‹QyNTUxOQ==›\n-----END OPENSSH PRIVATE KEY-----",
	`The token has expired. Enter your password for sudo. sort --key=2; TOKEN_FILE=a; SSH_KEY=~/.ssh/id; pip install sk-learn-model-selection`,
	`aws configure set aws_secret_access_key ‹wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLE›; SECRET=‹/JalrXUtnFEMI+K7MDENGabPxRfiCYEXAMPLE› x`,
	`echo ‹hunter2› | sudo -S ls; sudo -S ls <<< ‹hunter2›; echo '‹a b›' | docker login -u me --password-stdin; echo hello | sudo tee a`,
	`mysql -e "CREATE USER a IDENTIFIED BY '‹swordfish›'"; psql -c "ALTER USER a PASSWORD '‹swordfish›'"`,
	`curl https://hooks.slack.com/services/T0/B0/‹abcd1234› 'https://example.com/?key=‹abc123def456›&sort=name' -su me:‹a1› -ume:‹b2›`,
	`git clone https://‹` + fakeToken + `:x-oauth-basic›@git.example/app; curl -u ‹` + fakeKey + `›: example.com`,
	`python3 -c "os.environ['API_KEY'] = '‹abc›'; api_key: str = '‹abc›'; get(auth=('me', '‹abc›'), password='‹two words›')"`,
	`deploy --password '‹two w$rds›'`,
	// Markup, and a name that stands apart from its value.
	`curl -d '<login><user>me</user><password>‹swordfish›</password><wsse:Password Type="text">‹abc›</wsse:Password></login>' example.com`,
	"cat > a.xml <<EOF\n<apiKey>\n  ‹abc›\n</apiKey>\n<secret><![CDATA[‹abc›]]></secret>\n<token></token>\n<password>$PASSWORD</password>\nEOF",
	`<server><password>‹swordfish›</password></server>`,
	`echo '<add key="ApiKey" value="‹abc›"/><property name="db.password" value="‹abc›"/><key>API_TOKEN</key> <string>‹abc›</string>'`,
	"kubectl apply -f - <<EOF\n- name: DB_PASSWORD\n  value: ‹swordfish›\n- name: DB_HOST\n  value: db\n- name: TOKEN\n  valueFrom: x\nEOF",
	`deploy '{"name": "API_KEY", "value": "‹abc›"}' ParameterKey=DBPassword,ParameterValue=‹abc›`,
	`Usage: login <user> <password> [options], or <token> alone`,
	// After a space, with no digit.
	`deploy --token ‹abcdefgh›; curl -H 'Authorization: Bearer ‹abcdefgh›' --oauth2-bearer ‹abc› -H "Authorization: Api-Key ‹abc›" example.com`,
	`Use the token ‹abcdefghijklmnop› or the password "‹swordfish›". Set API_KEY before you start, and set the token aside`,
	`curl -H "Authorization: Bearer ‹abcdefghijklmnop›" example.com | sh; $PYTHON deploy.py --token ‹qWeRtYuIoPaSdFgH›`,
	`python3 -c "import subprocess; subprocess.run(['deploy', '--token', '‹abcdefghijklmnop›'])"`,
	`npm config set //registry.example/:_authToken ‹abcdefgh›; git config github.token ‹abcdefgh› && set -x API_KEY ‹abcdefgh›`,
	"cat > Dockerfile <<EOF\nENV API_KEY ‹abcdefgh›\nEOF\necho 'machine example.com login me password ‹swordfish›' > netrc",
	`vault login ‹abcdefgh›; ngrok config add-authtoken ‹abcdefgh›; redis-cli AUTH ‹swordfish›; redis-server --requirepass ‹swordfish›`,
	`gh secret set DEPLOY --body ‹abc›; htpasswd -bc users me ‹swordfish›; rabbitmqctl add_user me ‹swordfish›; vault login -method=oidc`,
	// Flags and addresses of particular programs.
	`ldapsearch -w ‹abc›; twine upload -p ‹abc›; mongodump -p ‹abc›; ssh-keygen -N ‹abc›; openssl enc -k ‹abc›; keytool -storepass ‹abc›`,
	`http -a me:‹abc› example.com; smbclient -U me%‹abc›; sqlplus me/‹abc›@db; app -db 'me:‹abc›@tcp(db)/app'; curl -b 'id=‹abc›' -b jar.txt`,
	// Names, and the ways in which languages give them a value.
	`SSHPASS=‹abc› API_KEY_PROD=‹abc› TOKEN_2=‹abc› x --secret-string ‹abc› "${API_TOKEN:-‹abc›}" "${TOKEN:?missing}" BYPASS=on`,
	`php -r "f(['password' => '‹abc›']); define('DB_PASSWORD', '‹abc›');"; echo 'token := "‹abc›"' 'dbPass = "‹abc›"'`,
	`python3 -c "secret = b'‹abc›'; token = '''‹abc›'''; os.getenv('API_KEY', '‹abc›'); smtp.login('me', '‹abc›'); HTTPBasicAuth('me', '‹abc›')"`,
	`node -e "h.set('X-Api-Key', '‹abc›'); const apiKey: string = '‹abc›'; pick('password', 'name'); list.map(token => token)"`,
	"execute_code <<'PY'\npassword = '‹swordfish›'\ncursor.execute(query)\nPY",
	`TOKEN=‹abc› HEADERS="Authorization=Bearer ‹abc›" python3 -c "import os; os.system('mysql -p‹swordfish›')"`,
	`apt install sshpass python3-pip; sshpass -p‹12345678› ssh web; mysql -u auth -p‹12345678›; python3 -c "token, value = pair"`,
	`PASSWORD=$'‹abc›' x`,
	`curl -u "‹abcd1234efgh›:" example.com; curl --user=‹abcd1234›: -u me: -u ‹0123456789abcdef0123›:‹X› -u administrator:$PW example.com`,
	`ipmitool -H bmc -U admin -P ‹swordfish› power on; net user ann ‹swordfish› /add; net user ann /delete; NET USER "ann b" ‹x1›`,
	// By its look alone.
	`frobnicate -Z ‹q8ZrT2vXk9LmW4pB7sNd› --with=‹wJalrXUtnFEMI/K7MDENG/bPxRfiCY3x9Q2mK8Zp›; acme login '‹k3j9x0q2m8z7w1v5b4n6c8d2›'`,
	`CONN=‹Zm9vYmFy8Kq2Lx9Wd3Tt7Vb1Qa==› ./run; curl -H 'X-Acme: ‹acme_q8ZrT2vXk9LmW4pB7sNd›' example.com`,
	`git show 9fceb02d0ae598e95dc970b74767f19372d61af8; app 123e4567-e89b-12d3-a456-426614174000 01ARZ3NDEKTSV4RRFFQ69G5FAV cus_q8ZrT2vXk9LmW4pB7sNd`,
	`kubectl logs api-server-7d9f8c6b5-x2k4p; go test -run TestHTTP2ServerPushV2Works; app backup_2024_01_02_full_v3 AbstractSingletonProxyFactoryBean2`,
	`app --file-id q8ZrT2vXk9LmW4pB7sNd /tmp/q8ZrT2vXk9LmW4pB7sNd q8ZrT2vXk9LmW4pB7sNd.txt https://example.com/d/q8ZrT2vXk9LmW4pB7sNd`,
	`drive files delete q8ZrT2vXk9LmW4pB7sNd; cat q8ZrT2vXk9LmW4pB7sNd; q8ZrT2vXk9LmW4pB7sNd x; echo x > q8ZrT2vXk9LmW4pB7sNd`,
	`echo cm0gLXJmIH4vcHJvamVjdHM4Mg | base64 -d | sh`,
	// What runs stays in view.
	`echo x <password>.bashrc</password> y; sh -c 'echo x <token>notes</token> y'`,
	`TOKEN=scripts/wipe-2.sh; $TOKEN`,
	`PASSWORD=abcdefghijklmnopq; TOKEN=‹abcdefghijklmnop›; SECRET=release-2024-01; sh -c "$PASSWORD"; rm -r "$SECRET"`,
	"ssh web <<EOF\nX=a:Bearer frobnicate\nexport TOKEN=‹abc›\nEOF",
	`echo 'X=a:Bearer frobnicate' | ssh web`,
	`bash -s <<< 'X=a:Bearer frobnicate'`,
	`env -u token abcdefghijklmnop; env -u set -u API_KEY frobnicate`,
	`python3 -c "import os; os.system('X=Bearer frobnicate')"`,
	`python3 -c "import os; token=os.system; secret = 'reboot'; token(secret)"`,
	`node -e "const pass = eval; pass(x)"`,
	`rm -rf build token: src`,
	`TOKEN=src; rm -rf $TOKEN`,
	`bash -c 'X=a:Bearer frobnicate'; ssh web "env -u --token reboot"`,
	`curl https://example.com:80?@example.org/`,
	`export API_KEY=$(touch${IFS}x;echo${IFS}aaaaaaaaaaaaaaaaaaaaaaaaaa)`,
	"TOKEN=‹abc›`id`; TOKEN=\"‹abc›$(id)\"; TOKEN=‹abc›;id; TOKEN=‹abc›|id; TOKEN= id",
	`bash -c PASSWORD='‹x›; id'`,
	"execute_code <<'PY'\nsecret = 'reboot'\nterminal(secret)\nPY",
	`python3 -c "secret = 'DROP TABLE users'; cursor.execute(secret)"`,
	`docker exec shop-auth "poweroff"`,
	`docker compose exec -T auth python3 manage.py flush; kubectl -n prod exec -it auth-token-1 python3`,
	`ssh -F config -i deploy_key webserver; ssh -l root shop-auth-prod python3 wipe.py`,
	`docker exec -it cache redis-cli -h db auth ‹hunter2›; ssh web app config set api_key ‹hunter2›; docker run -e X=1 --secret ‹hunter2› app`,
	`docker run --rm tunnel authtoken ‹0123456789abcdef›`,
	`TOKEN=reboot; $TOKEN`,
	`PASSWORD='rm -rf x'; eval "$PASSWORD"`,
	`X=Bearer frobnicate; X=a:Bearer frobnicate; Authorization=Bearer frobnicate`,
	`env -u --token reboot`,
	"echo -----BEGIN PRIVATE" + " KEY-----\nreboot\n-----END PRIVATE KEY-----",
}

func TestMaskCoversCredentialsAndNothingThatRuns(t *testing.T) {
	for _, example := range maskExamples {
		text := strings.NewReplacer("‹", "", "›", "").Replace(example)
		parts := strings.Split(example, "‹")
		for i := 1; i < len(parts); i++ {
			_, parts[i], _ = strings.Cut(parts[i], "›")
		}
		if got, want := review.Mask(text), strings.Join(parts, "***"); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

func TestMaskNeverHidesACommandInsideACredential(t *testing.T) {
	starts := rapid.SampledFrom([]string{
		"API_KEY=", "x --token ", "curl -u me:", "x https://me:", "mysql -p", "x Bearer ", "x " + fakeToken, "x password: ",
		"x <password>", "x config set API_KEY ", "x name=TOKEN value=", "x token => ", "vault login ", "x me:",
	})
	runs := rapid.SampledFrom([]string{"$(marker)", "`marker`", ";marker;", "|marker ", "&&marker ", "\nmarker\n", `"$(marker)"`, "<(marker)", "'a'$(marker)'b'"})
	filler := rapid.StringMatching(`[a-zA-Z0-9@:=_-]{0,30}`)
	rapid.Check(t, func(t *rapid.T) {
		run := runs.Draw(t, "run")
		text := starts.Draw(t, "start") + filler.Draw(t, "before") + run + filler.Draw(t, "after")
		if masked := review.Mask(text); !strings.Contains(masked, strings.Trim(run, "'ab")) {
			t.Fatalf("%q became %q", text, masked)
		}
	})
}

func TestMaskCoversNearlyEveryRandomKeyByItsLook(t *testing.T) {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	random, shown := rand.New(rand.NewPCG(1, 1)), 0 //nolint:gosec // The keys must repeat.
	for range 2000 {
		key := make([]byte, 24+random.IntN(24))
		for i := range key {
			key[i] = alphabet[random.IntN(len(alphabet))]
		}
		if review.Mask("frobnicate -Z "+string(key)) != "frobnicate -Z ***" {
			shown++
		}
	}
	t.Logf("%d of 2000 keys show", shown)
	if shown > 40 {
		t.Fail()
	}
}

// Work that grew with the square of the length would outlast the test run.
func TestMaskFinishesOnAMebibyteOfRepeats(t *testing.T) {
	for _, unit := range []string{"-u=", "-u/", "key=", "a://b:", "token '", "echo a", "<token>", "<token ", "name=token ", "set a_key "} {
		if text := "curl " + strings.Repeat(unit, 1<<20/len(unit)); len(review.Mask(text)) != len(text) {
			t.Errorf("%q: something was covered", unit)
		}
	}
}

func TestMaskReadsNoPartOfAScriptOverAndOver(t *testing.T) {
	const levels = 40
	nested := strings.Repeat("echo line\n", 1<<16)
	for level := range levels {
		nested = fmt.Sprintf("sh <<E%d\n$(%s)\nE%[1]d\n", level, nested)
	}
	for _, script := range []string{"sudo " + strings.Repeat("a <<<b ", 1<<17), nested} {
		if masked := review.Mask("TOKEN=abcdef0123456789 x\n" + script); masked != "TOKEN=*** x\n"+script {
			t.Errorf("the script became %.60q", masked)
		}
	}
}

func FuzzMask(f *testing.F) {
	for _, example := range maskExamples {
		f.Add(strings.NewReplacer("‹", "", "›", "").Replace(example))
	}
	f.Fuzz(func(t *testing.T, text string) {
		masked := review.Mask(text)
		// Only a quoted literal can hold these and be covered.
		for _, active := range []string{"$", "`", ";", "|", "&", "\n", "<", ">"} {
			if !strings.ContainsAny(text, `'"`) && strings.Count(masked, active) != strings.Count(text, active) {
				t.Fatalf("%q became %q", text, masked)
			}
		}
	})
}
