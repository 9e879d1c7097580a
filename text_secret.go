// Secrets with no form of their own: a value that looks random, where a URL, a header or a setting has a login.

package main

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// secretWords may be the last word of a name that holds a secret, and secretStems any part of it.
var (
	secretWords = wordSet("sig pat pw jwt")
	secretStems = regexp.MustCompile(anyOf(`
		secret|token|credential|cookie|signature|private|salt   # CLIENT_SECRET
		passw|passphrase|pwd|authoriz                           # db_password
		(key|pass|auth)s?([^a-z]|$)                             # SMTP_PASS
	`))
)

// soundsSecret reports whether a key, header or parameter of this name may hold a secret.
// Many such names hold none (sort_key), so ask looksRandom of the value too.
func soundsSecret(name string) bool {
	name = strings.ToLower(name)
	lastWord := name[strings.LastIndexAny(name, "-_.")+1:]
	return secretWords[lastWord] || secretStems.MatchString(name)
}

var pathOrVariable = regexp.MustCompile(anyOf(`
	\s                          # two words
	://                         # https://example.com
	^[~.]+/                     # ./a8f3c2d1
	^/[a-z]+/                   # /run/a8f3c2d1
	(^|[/\\])[a-z]{4,}[/\\]     # C:\keys\a8f3c2d1
	\.[a-z]{2,5}$               # rs256.pem
	^\$[A-Z_]+$                 # $DB_PASSWORD
	^\$\(|\$\{\w+|\{\{          # ${DB_PASSWORD:-x}
	^<.*>$                      # <your-key>
`))

// looksRandom reports whether value could be a generated secret or a password. A path, a URL, a reference to
// a variable and a name made of words are not: blanking those wherever they occur would harm true results.
func looksRandom(value string) bool {
	const minLength = 10 // a shorter value may be anywhere in the code
	if len(value) < minLength || pathOrVariable.MatchString(value) {
		return false
	}
	isSeparator := func(r rune) bool { return strings.ContainsRune("-_./:,+=", r) || r >= utf8.RuneSelf }
	return slices.ContainsFunc(strings.FieldsFunc(value, isSeparator), isRandomPart)
}

var (
	number          = regexp.MustCompile(`\d+`)
	notAlphanumeric = regexp.MustCompile(`[^[:alnum:]]`)
	sixConsonants   = regexp.MustCompile(`(?i)[b-df-hj-np-tv-xz]{5}[b-df-hj-np-tvwz]`) // but not a placeholder's xxxxxx

	pieceOfName   = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|\d+`)
	pronounceable = regexp.MustCompile(`(?i)^[^aeiouy]{0,3}([aeiouy]+[^aeiouy]{0,4})+$`)
)

// isRandomPart tells a run of a value from a name such as InMemoryTokenStore, OAuth2Client or sha256sum.
func isRandomPart(part string) bool {
	const (
		minLength   = 7 // a shorter one is an abbreviation, such as k8s
		maxNonWords = 2 // an acronym and a number, as in HTTP2Config
	)
	numbers := len(number.FindAllString(part, 2))
	isOneCase := part == strings.ToLower(part) || part == strings.ToUpper(part)
	switch {
	case len(part) < minLength:
		return false
	case notAlphanumeric.MatchString(part), numbers > 1: // Secret!word, Tr0ub4dor
		return true
	case isOneCase: // qwhdkzlx, 0123456789abcdef
		return sixConsonants.MatchString(part) || numbers > 0 && len(part) >= minTokenLength
	}
	return len(filter(pieceOfName.FindAllString(part, -1), isNoWord)) > maxNonWords // xKqPzRtY
}

func isNoWord(piece string) bool {
	return len(piece) == 1 || piece == strings.ToUpper(piece) || !pronounceable.MatchString(piece)
}

var (
	urlRest  = regexp.MustCompile("://[^\\x00- \"'`\\\\<>]*")
	urlLogin = regexp.MustCompile(`://([\w.%+~@${}-]*)(?::([^/]*))?@(sha256:)?`)
	urlPort  = regexp.MustCompile(`^\d+[?#,;&|)]`) // so the @ belongs to whatever follows the URL

	urlPlaceholder = regexp.MustCompile(`^` + anyOf(`
		\W*                                                     # ***
		.*[{}\[\]].*                                            # ${pw}
		\$\w+|\$\(.*                                            # $PW
		%[a-z]|%\(.*|%\w+%                                      # %(pw)s
		[A-Z_-]+                                                # YOUR_PASSWORD
		(?i:x+|x-oauth-basic)                                   # xxx
		(?i:(my|your)?[_-]?(pass|passwd|password|pwd?|secret|token))   # mypassword
	`) + `$`)
)

func redactURLLogins(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	return urlRest.ReplaceAllStringFunc(text, func(url string) string {
		return urlLogin.ReplaceAllStringFunc(url, redactLogin)
	})
}

// redactLogin blanks the password, or else a token that stands as the user's name.
func redactLogin(login string) string {
	m := urlLogin.FindStringSubmatch(login)
	user, password, digest := m[1], m[2], m[3]
	switch {
	case digest != "" || urlPort.MatchString(password): // as in docker://image:tag@sha256:…
		return login
	case password != user && !urlPlaceholder.MatchString(password):
		return "://" + user + ":" + redactedMark + "@"
	case password != redactedMark && len(user) >= minTokenLength && looksRandom(user):
		return "://" + redactedMark + strings.TrimPrefix(login, "://"+user)
	}
	return login
}

// A log often has a request's path and query, with no scheme or host.
var queryParameters = []*regexp.Regexp{
	regexp.MustCompile(`\?([\w-]+)=([\w.%+/=~-]+)`),
	regexp.MustCompile(`&(?:amp;)?([\w-]+)=([\w.%+/=~-]+)`),
}

func redactQueries(text string) string {
	for _, parameter := range queryParameters {
		var secrets [][]int
		for _, m := range parameter.FindAllStringSubmatchIndex(text, -1) {
			name, value := text[m[2]:m[3]], text[m[4]:m[5]]
			if len(value) >= minTokenLength && soundsSecret(name) && looksRandom(value) {
				secrets = append(secrets, m[4:6])
			}
		}
		text = blankSpans(text, secrets)
	}
	return text
}

// assignment is what stands between a name and its value. With spaces around an equals sign it is code,
// where only a string is a value. A quote may have a backslash, as in JSON.
var assignment = `(?:\\*["'])?\]?` + anyOf(`
	= ?\[?\\*["']|=               # password=VALUE
	: *\[?b?\\*["']|: *\[?        # "x-api-key": "VALUE"
	\x20?(?:=>?|:=|,) ?b?\\*["']  # "token" => "VALUE"
`)

// What a value may be made of. With a bracket after it, it is a call or an index.
const (
	passwordValue = `([^\x00-\x20"'\x60\\;,<>(){}\[\]]+)[(\[]?`
	tokenValue    = `([\w.%+/=:|~-]+)[(\[]?`
	headerValue   = `((?:=\\*"[\w+/=.:-]+\\*"|[^\x00-\x1f"'\x60\\<>(){}\[\]])+)` // a scheme's parameters, or cookies
)

// loginForms are the endings of names that hold a login, in lower case. Each starts with a literal, as tokenForms do.
var loginForms = slices.Concat(
	compileForms(assignment+headerValue, `
		authorization                # Proxy-Authorization
		cookies?                     # Set-Cookie
	`),
	compileForms(assignment+passwordValue, `
		pass(?:word|wd|phrase)       # Password
		pwd                          # Pwd
		secret(?:_?key)?             # client_secret
	`),
	compileForms(assignment+tokenValue, `
		token                        # X-Auth-Token
		api_?key                     # HTTP_X_API_KEY
		access_?key                  # accessKey
		-(?:key|auth)                # X-Api-Key
	`),
)

var valueInHeader = regexp.MustCompile(`[^\s"\\;,=]+(?:=+$|==)?`)

// redactNamedValues blanks the random values of loginForms.
func redactNamedValues(text string) string {
	folded := lowerASCII(text)
	var secrets [][]int
	for _, form := range loginForms {
		for _, m := range form.FindAllStringSubmatchIndex(folded, -1) {
			isCode := m[3] < m[1]
			isPublic := strings.HasSuffix(folded[:m[0]], "publickey") // .NET's PublicKeyToken names an assembly
			if isCode || isPublic {
				continue
			}
			for _, v := range valueInHeader.FindAllStringIndex(text[m[2]:m[3]], -1) {
				if start, end := m[2]+v[0], m[2]+v[1]; isLogin(text[start:end]) {
					secrets = append(secrets, []int{start, end})
				}
			}
		}
	}
	slices.SortFunc(secrets, slices.Compare)
	return blankSpans(text, secrets)
}

// isLogin is looksRandom where code may stand too, whose symbols are operators: user?.password, *defaults.
func isLogin(value string) bool {
	return looksRandom(value) && (number.MatchString(value) || !strings.ContainsAny(value, "!#$%&*?@^|~"))
}
