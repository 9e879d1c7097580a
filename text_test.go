// Decoding and redaction. Every secret here is made up, and built from pieces so that no scanner reports it.

package main

import (
	"encoding/binary"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// In each of these, what stands between « and » must go, and nothing else.
const urls = `git pull https://deploy:«hunter2»@example.com/r.git && x
DB="postgres://me@corp.com:«p@ss#w0rd»@db:5432/app" redis://:«pa$$word»@cache
https://«0123456789abcdefghij»@github.com https://«0123456789abcdefghij»:x-oauth-basic@github.com
https://a-rather-long-user-name:«%40hunter»@h https://${USER}:«hunter2»@h
https://proxy/?to=https://u:«hunter2»@h/ https://h/a?x=1&access_token=«0123456789abcdef»&y=2
ssh://git@host/r git@host:r https://name@bitbucket.org https://registry/@scope/p mailto:a@b
https://user:password@h https://u:${PW}@h https://u:$PW@h https://u:%s@h https://u:{pw}@h https://u:<pw>@h
https://u:YOUR_PASSWORD@h https://u:***@h postgres://postgres:postgres@db https://u:#{pw}@h
://(.*):(.*)@ ://[^:]+:[^@]+@
http://localhost:8080?mail=a@b http://h:80,a@b docker://alpine:3.1@sha256:ab https://h?key=a_long_name_of_a_setting`

// checkRedaction tries a marked text as it is and as JSON, and then its result again.
func checkRedaction(t *testing.T, marked string) {
	t.Helper()
	text, want := markedSecrets(marked)
	r := new(redactor)
	equal(t, "as text", r.redact(text), want)
	equal(t, "as JSON", r.redact(string(encodeJSON(text))), string(encodeJSON(want)))
	equal(t, "a second pass", r.redact(want), want)
}

func TestURLCredentials(t *testing.T) {
	t.Parallel()
	for line := range strings.Lines(urls) {
		checkRedaction(t, line)
	}
}

const (
	alphanumerics = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	base64Letters = alphanumerics + "+/"
)

func madeUp(rng *rand.Rand, letters string, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = letters[rng.IntN(len(letters))]
	}
	return string(text)
}

// In these, {N} stands for N letters and digits, {NA} for capitals and digits, and {Nx} for hexadecimal.
const tokens = `«ghp_{36}» «ghs_{36}» «github_pat_{22}_{59}» «glpat-{20}» «glpat-{40}.01.{9}» «sk-{48}»
	«sk-proj-{30}_{9}-{70}» «sk-ant-api03-{12}_{60}-{19}AA» «sk-or-v1-{64x}» «gsk_{52}» «xai-{80}» «hf_{34}»
	«AKIA{16A}» «ASIA{16A}» aws_secret_access_key=«{20}/{19}» AWS_SECRET_ACCESS_KEY:"«{40}»" "SecretAccessKey":"«{40}»"
	AccountKey=«{86}==» «AIza{35}» «GOCSPX-{28}» «ya29.{90}» «sk_live_{24}» «rk_test_{99}» «whsec_{32}»
	«xoxb-12{10x}-{24}» «xapp-1-{11A}-{64x}» https://hooks.slack.com/services/T{8A}/B{8A}/«{24}»
	https://discord.com/api/webhooks/123/«{68}» «npm_{36}» «pypi-AgE{90}» «rubygems_{48x}» «dckr_pat_{27}»
	«SG.{22}.{43}» «shpat_{32x}» «dop_v1_{64x}» «hvs.{90}» «eyJ{17}.eyJ{30}.{20}_{22}» Bearer␣«{32x}»
	«AGE-SECRET-KEY-1{58A}» «MIIEvQIBAD{900}==» «LS0tLS1CRUdJTiBSU0EgUFJJ{900}=»`

// fillForms returns a sample of each of the forms.
func fillForms(rng *rand.Rand, forms string) (samples []string) {
	letters := map[string]string{"": alphanumerics, "A": alphanumerics[:26] + "234567", "x": "0123456789abcdef"}
	gap := regexp.MustCompile(`\{(\d+)(\w?)\}`)
	for form := range strings.FieldsSeq(forms) {
		samples = append(samples, gap.ReplaceAllStringFunc(strings.ReplaceAll(form, "␣", " "), func(g string) string {
			m := gap.FindStringSubmatch(g)
			n, _ := strconv.Atoi(m[1])
			return madeUp(rng, letters[m[2]], n)
		}))
	}
	return samples
}

func TestTokens(t *testing.T) {
	t.Parallel()
	var all string
	for _, token := range fillForms(rand.New(rand.NewPCG(1, 2)), tokens) {
		checkRedaction(t, strings.ReplaceAll("@\n@\t@ key='@', 3:+@ \x1b[32m@ ", "@", token))
		all += token + "\n"
	}
	text, _ := markedSecrets(all)
	for _, form := range tokenForms {
		equal(t, "a sample of "+form.String(), form.MatchString(text), true)
	}
}

// logins are written as tokens are, and are known by where they stand.
const logins = `Authorization:␣Basic␣«{31}=» proxy-authorization:␣Negotiate␣«{60}» authorization:␣«{24}»
	Authorization:␣Token␣token="«{32x}»" Authorization:␣Digest␣username="me",␣response="«{32x}»"
	map[Authorization:[Basic␣«{24}»]] "HTTP_AUTHORIZATION"=>"token␣«{40x}»" ('Authorization',␣'ApiKey␣«{30}==»')
	Cookie:␣theme=dark;␣sid=«{26}»;␣lang=en Set-Cookie:␣id=«s%3A{24}.{20}»;␣Path=/ "cookie":["a=«{24}»"]
	X-Api-Key:␣«{24}» {"x-api-key":␣"«{24}»","id":"0a1b2c3d4e5f6a7b"} PRIVATE-TOKEN:␣«{20}» apiKey:␣'«{32x}»'
	/items?api_key=«{24}»&page=2 /a?b=1&amp;sig=«{24}» Server=db;Password=«{12}1!»;Pooling=true Pwd=«{16}»;
	CLIENT_SECRET=«{32}» SECRET_KEY␣=␣"«{40}»"`

func TestLogins(t *testing.T) {
	t.Parallel()
	for _, login := range fillForms(rand.New(rand.NewPCG(1, 3)), logins) {
		checkRedaction(t, "> "+login+"\n"+login)
	}
}

func TestCodeAboutLoginsStays(t *testing.T) {
	t.Parallel()
	checkRedaction(t, `headers = {"Authorization": "Basic " + encodeBase64Credentials(user), "X-Api-Key": settings.API_KEY_V2}
url = f"/items?api_key={api_key}&page_token=nextPageTokenValue"
password = loadPasswordFromVault2(userId); token = s3Client.v2Signer
connect(password=sha256Base64Encode(raw), token=tokens.v1beta2Keys[0])
{password: user?.password, secret: *default_secret, token: OAuth2AccessTokenResponse}
Cookie: theme=dark; locale=en-GB; Expires=Wed, 21 Oct 2026 07:28:00 GMT
Culture=neutral, PublicKeyToken=b77a5c561934e089 /up?token=&commit=0f006d6cf3b85448
Cache restored from key: Linux-node-3f2b8c1e9a4d4e7b PWD=/home/runner/a8f3c2d1e9b7`)
}

func TestPrivateKeys(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(3, 4))
	for _, layout := range []string{ // of a line, with # for its number
		"@\n", "@\r\n", "@ ", `@\n`, `@\\r\\n`, "-@\n", "+@\n", "     #\t@\n", "#:    @$\n", "  #  \"@\\n\" +\n",
		"src/main/resources/Certificates/V2/RSA/Signing.txt-#-@\n", "key.append('@');\n",
	} {
		for _, kind := range []string{"", "RSA ", "OPENSSH ", "ENCRYPTED "} {
			line := func(n int) string {
				return "«" + madeUp(rng, alphanumerics, 1) + madeUp(rng, base64Letters, n-1) + "»"
			}
			key := []string{
				"-----BEGIN " + kind + "PRIVATE " + "KEY-----", "Proc-Type: 4,ENCRYPTED", "",
				line(64), line(64), line(70), line(4 + 4*rng.IntN(12)), "-----END " + kind + "PRIVATE " + "KEY-----",
			}
			certificate := []string{"-----BEGIN CERTIFICATE-----", madeUp(rng, base64Letters, 64), "-----END CERTIFICATE-----"}
			for _, lines := range [][]string{slices.Concat(certificate, key, certificate), key[:5], key[4:]} {
				var text string
				for i, line := range lines {
					text += strings.NewReplacer("#", strconv.Itoa(1000+i), "@", line).Replace(layout)
				}
				checkRedaction(t, text)
			}
		}
	}
}

func TestCodeThatIsNoSecretStays(t *testing.T) {
	t.Parallel()
	checkRedaction(t, `if pem.startswith("-----BEGIN RSA PRIVATE KEY-----"):
	return parse_key(pem, "RSA/ECB/OAEPWithSHA1AndMGF1Padding", PKCS8EncodedKeySpec)
commit 0f006d6cf3b85448c71e1025058c8e0fd711e653
src/Shared/Api/V2/Auth/JWT/Keys/PEM/RSAKeyReader.cs:12: void shouldThrowExceptionWhenThePrivateKeyIsInvalid ()
	pem.replace(end="-----END RSA PRIVATE KEY-----")
disk-usage-of-every-tenant-by-month task-0123456789abcdef0123456789abcdef sk-your-api-key-goes-right-here
"Authorization: Bearer YOUR_ACCESS_TOKEN_GOES_HERE" f"Bearer {token}" xoxb-your-bot-token-goes-here npm_package_version
aws_secret_access_key = settings_of_the_storage_backend_in_use_for_backups
https://api.example.com/items?sort_key=created_at_desc_v2&commit=0f006d6cf3b85448 https://release-automation@example.com`)
}

// BenchmarkRedact compares the largest attachment with a pass of one plain pattern over it.
func BenchmarkRedact(b *testing.B) {
	source, err := os.ReadFile("text_test.go") // dense with what the redactor looks for
	must(b, err)
	text := strings.Repeat(string(source), 256*KiB/len(source))
	for b.Loop() {
		start := time.Now()
		regexp.MustCompile(`\w{40}`).FindAllString(text, -1)
		plain := time.Since(start)
		new(redactor).redact(text)
		b.ReportMetric(float64(time.Since(start)-plain)/float64(plain), "x-one-regexp")
	}
}

func TestRedactionKeepsJSONAndSettles(t *testing.T) {
	t.Parallel()
	const alphabet = `a://|a://|:|:|@|@|/|u|hunter2|0123456789abcdef|?token=|&|"|\| |[redacted]|sha256:|80|,|é`
	parts := strings.Split(alphabet, "|")
	rng, r, changed := rand.New(rand.NewPCG(5, 6)), new(redactor), 0
	for range 3000 {
		var texts [2]string
		for i := range 24 {
			texts[i%2] += parts[rng.IntN(len(parts))]
		}
		whole := string(encodeJSON(texts))
		once := r.redact(whole)
		equal(t, "as JSON", once, string(encodeJSON([]string{r.redact(texts[0]), r.redact(texts[1])})))
		equal(t, "a second pass over "+whole, r.redact(once), once)
		if once != whole {
			changed++
		}
	}
	equal(t, "many were changed", changed > 75, true)
}

func TestSecretIsRedactedAsJSONSpellsIt(t *testing.T) {
	t.Parallel()
	const secret = `pass"word\0123456789`
	r := new(redactor)
	r.add(secret)
	equal(t, "JSON", r.redact(string(encodeJSON([]string{"it is " + secret}))), `["it is [redacted]"]`)
}

func TestLooksRandom(t *testing.T) {
	t.Parallel()
	for value := range strings.FieldsSeq(`Kq7canary41Zx9madeUp 0123456789abcdef Tr0ub4dor&3 SuperSecret123! xKqPzRtYwLmN
		3f2b8c1e-9a4d-4e7b-b1c2-7d5e6f8a9b0c /k3Jd8+Qw/Zp1xYv7Lm2Nb5Rt9Hs= qwhdkzlxmvnbprty insecure-x#7(k@2m!p9`) {
		equal(t, value, looksRandom(value), true)
	}
	for value := range strings.FieldsSeq(`changeme supersecretpassword your-api-key-here created_at_desc_v2 31536000000
		payments-service-api/billing.py /run/secrets/a8f3c2d1e9b7 ./a8f3c2d1e9b7 jwt2024rs256.pem C:\keys\signing
		https://a8f3c2d1e9b7.example.com/oauth2/token ${DB_PASSWORD:-x} $DB_PASSWORD <your-key-here> k8s-e2e-secret
		OAuth2AuthorizationCode REPLACE_WITH_YOUR_KEY refund_invoice InMemoryTokenStore OpenIdConnect MyCompanyAB HTTP2Config
		sha256sum_file xxxxxxxxxxxxxxxx Q7x`) {
		equal(t, value, looksRandom(value), false)
	}
}

func TestGeneratedSecretsLookRandom(t *testing.T) {
	t.Parallel()
	const hex, django = "0123456789abcdef", "abcdefghijklmnopqrstuvwxyz0123456789!@#$%^&*(-_=+)"
	for letters, length := range map[string]int{hex: 16, alphanumerics: 16, base64Letters: 40, django: 50} {
		const tries = 2000
		rng := rand.New(rand.NewPCG(7, 8))
		missed := 0
		for range tries {
			if !looksRandom(madeUp(rng, letters, length)) {
				missed++
			}
		}
		equal(t, "nearly all of "+letters, missed <= tries/100, true)
	}
}

func TestEnvFile(t *testing.T) {
	t.Parallel()
	const file = `# Keys
export API_KEY=«a1b2c3d4e5f6»
  DB_PASSWORD = "«b1#2c3d4e5f6»" # the database's
SIGNING_SECRET='«c1$2c3d4e5f6»'
authToken=«d1b2c3d4e5f6» # since commit 0a1b2c3d4e5f
#OLD_TOKEN=«e1b2c3d4e5f6»
AUTHORIZATION="Bearer «f1b2c3d4e5f6»"
DATABASE_URL=postgres://shop:«g1b2%40c3d4e5f6»@db/shop
SMTP_PASS: «h1b2c3d4e5f6»
SECRET_KEY=
i1b2c3d4e5f6
BUILD_ID=j1b2c3d4e5f6
SESSION_SECRET=changeme-in-production
LAST_KEY=«k1b2c3d4e5f6»`
	for _, newline := range []string{"\n", "\r\n", "\r"} {
		text, want := markedSecrets(strings.ReplaceAll(file, "\n", newline))
		r := new(redactor)
		r.addEnvFile(text)
		equal(t, "the file", r.redactKnown(text), want)
		equal(t, "a URL's password, decoded", r.redact("g1b2@c3d4e5f6"), redactedMark)
	}
}

// markedSecrets returns a text without its « and », and the same with what stood between them redacted.
func markedSecrets(marked string) (text, redacted string) {
	return strings.NewReplacer("«", "", "»", "").Replace(marked),
		regexp.MustCompile("«[^»]*»").ReplaceAllString(marked, redactedMark)
}

func TestDecodeText(t *testing.T) {
	t.Parallel()
	const text = "naïve 𝄞 €\n"
	var high []byte
	for b := range byte(0x22) {
		high = append(high, 0x80+b)
	}
	for data, want := range map[string]string{
		text:                 text,
		"\uFEFFa\r\nb\r\r\n": "a\nb\r\n",
		string(inUTF16("\uFEFF"+text, binary.BigEndian)):           text,
		string(inUTF16("\uFEFFa\r\n", binary.LittleEndian)) + "\n": "a\n",
		"caf\xe9 and café, \uFFFD":                                 "café and café, \uFFFD",
		string(high):                                               "€�‚ƒ„…†‡ˆ‰Š‹Œ�Ž��‘’“”•–—˜™š›œ�žŸ\u00a0¡",
	} {
		equal(t, "decoded", string(decodeText([]byte(data))), want)
	}
}

func TestEachFormMatchesItsExample(t *testing.T) {
	t.Parallel()
	escapes := strings.NewReplacer(`\\n`, `\n`, `\n`, "\n", `\t`, "\t", `\x60`, "`")
	files, _ := filepath.Glob("*.go")
	tried := 0
	for _, file := range filter(files, func(file string) bool { return !strings.HasSuffix(file, "_test.go") }) {
		for _, table := range regexp.MustCompile("any(?:Of|Phrase)\\(`(\n[^`]*)`").FindAllStringSubmatch(read(t, file), -1) {
			for _, f := range readForms(table[1]) {
				tried++
				if f.example == "" || !regexp.MustCompile("(?i)"+f.pattern).MatchString(escapes.Replace(f.example)) {
					t.Errorf("%s: %s does not match its example, %q", file, f.pattern, f.example)
				}
			}
		}
	}
	equal(t, "there are tables", tried > 100, true)
}
