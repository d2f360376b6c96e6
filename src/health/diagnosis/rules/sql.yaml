# PostgreSQL, MySQL and SQL Server, as their Go drivers tell it. MySQL's errors start with a number.
# PostgreSQL's end with their SQLSTATE, but only in newer drivers, so the words are matched too.
rules:
  - id: sql-secret-missing
    cause: not-found-dependency
    whoActs: platform
    # The credentials of provider-sql are the connection Secret of a server, which appears with it.
    rank: decisive
    summary: >-
      The Secret {subject} that {resource} needs is not there. It appears once its server is ready;
      otherwise create it, or correct the name.
    patterns: ['secrets? "[^"]+" not found']
    kinds: ['*.sql.crossplane.io', '*.sql.m.crossplane.io']
    subject: ['secrets? "([^" ]+)" not found']

  - id: sql-login-refused
    cause: credentials
    whoActs: platform
    rank: decisive
    summary: >-
      The database server refuses the provider's login. Check the user and password in the Secret of
      its ProviderConfig.
    patterns:
      - '\((SQLSTATE )?28P01\)|(password|PAM|LDAP|certificate) authentication failed|is not permitted to log in'
      - 'empty password returned|could not detect default username'
      - 'pq: (role .* does not exist \(28000\)|no PostgreSQL user name specified)'
      - '\bError (1045|1698|1820|1862|3118)( \(\w{5}\))?:'
      - 'mssql: (login error: )?Login failed'

  - id: sql-connection-setting
    cause: provider-config
    whoActs: platform
    rank: decisive
    summary: >-
      The database server does not take this kind of connection. Check the endpoint and the TLS mode
      of the ProviderConfig, and which hosts the server admits.
    patterns:
      - 'no pg_hba\.conf entry|pg_hba\.conf rejects|SSL is not enabled on the server|SSL connection is required'
      - 'unsupported sslmode'
      - 'in a read-only transaction|\((SQLSTATE )?25006\)|pq: (unknown authentication|SCRAM-SHA-256 error)'
      - '\bError (1130|1251|1290|1836|3159|9002)( \(\w{5}\))?:|is not allowed to connect to this'
      - 'Username should be in <username@hostname>'
      - 'TLS requested but server does not support|this user requires .* authentication|authentication plugin is not supported'
      - 'cannot load TLS config|tlsConfig is (required|allowed only)|invalid DSN|unknown config name'
      - 'mssql: .*(must be in the master database|not allowed to access the server|only create a user with a password in a contained)'

  - id: sql-privilege-missing
    cause: permission
    whoActs: platform
    rank: decisive
    summary: The provider's database user lacks a privilege for {resource}. Grant it to that user.
    patterns:
      - '\((SQLSTATE )?42501\)'
      - 'permission denied (to|for) (\w+ ){0,2}(role|database|schema|table|relation|sequence|function|extension|tablespace|parameter|privileges)'
      - 'is not allow-listed'
      - 'must (be (owner of|(a )?superuser|(a )?member of|able to SET ROLE)|have (admin option|createrole|privileges of))'
      - '\bError (1044|1142|1143|1227|1370|1419|3879)( \(\w{5}\))?:'
      # MySQL also says this to a user who is signed in, and grants more than it holds.
      - 'cannot (create|revoke) grant: Error 1045( \(\w{5}\))?:'
      - 'mssql: .*(permission (was )?denied|does not have (GRANT )?permission|is not able to access the database)'

  - id: sql-object-missing
    cause: not-found-dependency
    whoActs: platform
    ifTraced: requester
    rank: decisive
    summary: >-
      A role, database or other object ({subject}) that {resource} needs is not on the server. Create
      it, or correct the name.
    patterns:
      - '\((SQLSTATE )?(3D000|3F000|42704|42P01|58P01)\)'
      - '\b(role|database|schema|relation|tablespace|extension) "[^"]*" (does not exist|is not (available|installed))'
      - 'could not open extension control file'
      - '\bError (1008|1049|1133|1141|1146|1147|1305|1410|3162|3523)( \(\w{5}\))?:|Operation (ALTER|DROP|RENAME) USER failed'
      - '(Cannot open database "|Cannot (find|alter|drop) the (user|login|role|object|schema|database) .*does not exist|is not a valid login).*'
      - 'mssql: .*could not be (found|resolved)|no schema has been selected'
    subject: ['\b(?:role|database|schema|relation|tablespace|extension|user|login|table) ["'']([^"'' ]+)["'']']
    fields: ['*name*', '*role*', '*owner*', '*user*', '*database*', '*schema*', '*extension*', '*template*', '*tablespace*']

  - id: sql-name-taken
    cause: name-conflict
    whoActs: requester
    rank: decisive
    summary: The name ({subject}) is taken on this database server. Choose another.
    patterns:
      - '\((SQLSTATE )?(42710|42P04|42P06|42P07)\)'
      - '\bError (1007|1050)( \(\w{5}\))?:|Operation CREATE (USER|ROLE) failed'
      - 'mssql: .*already has an account'
    subject: ['\b(?:role|database|schema|for) ["'']([^"'' ]+)["'']']
    fields: ['*name']

  - id: sql-still-in-use
    cause: deletion-blocked
    whoActs: platform
    rank: decisive
    summary: >-
      {resource} cannot be dropped while sessions use it, or objects or privileges depend on it.
      End or remove those first.
    patterns:
      - '\((SQLSTATE )?(2B\w{3}|55006)\)|objects depend on it|dependent privileges exist|is being accessed by other users'
      - 'cannot drop (the currently open|a template) database.*|(current|session) user cannot be dropped'
      - 'is used by an active logical replication'
      - 'mssql: .*(cannot be dropped|owns one or more)|drop (database|login) .*currently (logged in|in use)'
    unless: ['source database']

  - id: sql-value-refused
    cause: invalid-parameter
    whoActs: platform
    ifTraced: requester
    rank: decisive
    summary: >-
      The database server does not accept a value ({subject}) of {resource}. Correct it in the
      request, or in the Composition if it comes from there.
    patterns:
      - '\((SQLSTATE )?(22\w{3}|0A000|0LP01|42601|42602|42622|42809|42939)\)'
      - '(invalid|unrecognized) (locale name|LC_\w+ locale|privilege type|configuration parameter|role option|connection limit).*'
      - '(new (encoding|collation|LC_CTYPE) \(|encoding \S+ does not match|is not a valid encoding|is a member of role|role name \S+ is reserved|has no installation script).*'
      - '\bError (1059|1064|1102|1115|1144|1221|1253|1273|1470|1819|3619)( \(\w{5}\))?:'
      - 'syntax error at (or near|end of input)|zero-length delimited identifier|Incorrect syntax near'
      - 'Password validation failed'
      - 'cannot set privileges .*in the same grant|(object type|privileges) not passed|(for|cannot identify) grant type'
      - '(withInherit|strategy) (requires|is only)'
    unless: ['extension "[^"]*" is not (available|allow-listed)']
    subject: ['(?:name|type|parameter|collation|character set):? ["'']([^"'' ]+)["'']', 'pq: (\S+) is not a valid']
    fields: ['*']

  - id: sql-reference-empty
    cause: waiting-on-reference
    whoActs: nobody
    summary: '{resource} has no role or database yet. That is normal while a reference to one resolves.'
    patterns: ['(role|database|user) not passed or could not be resolved']

  - id: sql-connections-exhausted
    cause: quota
    whoActs: platform
    rank: decisive
    summary: The database server has no connection left for {resource}. End some, or raise its limit.
    patterns:
      - '\((SQLSTATE )?53300\)|too many clients already|remaining connection slots|pq: too many connections'
      - '\bError (1040|1203|1226)( \(\w{5}\))?:'

  - id: sql-busy
    cause: transient
    whoActs: nobody
    rank: decisive
    summary: The database server is busy or restarting. The provider tries {resource} again by itself.
    patterns:
      - '\((SQLSTATE )?(08\w{3}|40001|40P01|55P03|57\w{3})\)|tuple concurrently (updated|deleted)|deadlock detected'
      - 'the database system is (starting up|shutting down|in recovery|not yet accepting)|terminating connection due to'
      - 'source database "[^"]*" is being accessed|driver: bad connection|: invalid connection$'
      - '\bError (1053|1205|1213|2006|2013)( \(\w{5}\))?:|mssql: .*is not currently available'

  - id: sql-statement-broken
    cause: provider-bug
    whoActs: platform
    rank: decisive
    summary: >-
      The provider's statement for {resource} does not fit this version of the database server.
      Upgrade the provider, or report the message to its maintainers.
    patterns:
      - '\((SQLSTATE )?(42703|42883|25001)\)|column \S+ does not exist|operator does not exist'
      # A query holds none of the request's own words.
      - 'cannot (select|show) .*(syntax error at|SQL syntax|Incorrect syntax).*'
      - '\bError 1054( \(\w{5}\))?:'
      - 'sql: (Scan error|converting argument|expected \d+)|cannot run inside a transaction block'
