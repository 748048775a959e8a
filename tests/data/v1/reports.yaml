# For each command, keys of the document that `--format json` prints. Lists add nothing to a path.
- command: build
  keys: >-
    bundles.name bundles.output bundles.problems bundles.rules bundles.status bundles.summary.cases
    bundles.summary.failed bundles.summary.passed bundles.summary.unsupported cases.auditAnnotations cases.bundle
    cases.expected cases.expectedMessage cases.failures.action cases.failures.binding cases.failures.cause
    cases.failures.code cases.failures.message cases.failures.policy cases.failures.reason cases.failures.validation
    cases.file cases.id cases.messages cases.name cases.outcome cases.passed files problems summary.cases
    summary.failed summary.passed summary.unsupported warnings
- command: test --coverage
  keys: >-
    cases.auditAnnotations cases.expected cases.expectedMessage cases.failures.action cases.failures.binding
    cases.failures.cause cases.failures.code cases.failures.message cases.failures.policy cases.failures.reason
    cases.failures.validation cases.file cases.id cases.messages cases.name cases.outcome cases.passed coverage.budget
    coverage.expressions.errors coverage.expressions.expression coverage.expressions.gap coverage.expressions.index
    coverage.expressions.limit coverage.expressions.name coverage.expressions.passed coverage.expressions.peakCost
    coverage.expressions.place coverage.expressions.ran coverage.expressions.refused coverage.expressions.role
    coverage.matched coverage.peakCost coverage.policy coverage.skipped summary.cases summary.failed summary.passed
    summary.unsupported
- command: test --policies lax.yaml --crds rules/crds
  keys: >-
    cases.changes.new cases.changes.old cases.changes.path cases.expected cases.expectedMessage
    cases.explanations.binding cases.explanations.matched cases.explanations.policy cases.explanations.reason
    cases.failures.action cases.failures.binding cases.failures.cause cases.failures.code cases.failures.message
    cases.failures.policy cases.failures.reason cases.failures.validation cases.file cases.id cases.messages
    cases.name cases.outcome cases.passed cases.request cases.user summary.cases summary.failed summary.passed
    summary.unsupported
- command: probe rules/sample.yaml --against lax.yaml
  keys: >-
    differences.cause differences.checks.check differences.checks.place differences.example differences.kind
    differences.kubectl differences.likewise differences.messages differences.namespace differences.outcome probes
- command: impact --audit-log audit.log
  keys: >-
    audited badLines denied failedBeforeAdmission groups.count groups.examples.auditID groups.examples.changed
    groups.examples.place groups.examples.request groups.examples.time groups.message groups.outcome groups.resource
    groups.user judged unjudged unmatched warned
- command: explain
  keys: >-
    bundles.breakGlass bundles.file bundles.name bundles.principals.groups bundles.principals.name
    bundles.principals.serviceAccounts bundles.principals.users bundles.rules.appliesTo bundles.rules.because
    bundles.rules.exemptions.may bundles.rules.exemptions.who bundles.rules.line bundles.rules.mode bundles.rules.name
    bundles.rules.objects bundles.rules.open bundles.rules.permitted.because bundles.rules.permitted.decides
    bundles.rules.permitted.implied bundles.rules.permitted.key bundles.rules.permitted.line
    bundles.rules.permitted.sensitive bundles.rules.permitted.subject bundles.rules.permitted.terms
    bundles.rules.permitted.who bundles.rules.protected.because bundles.rules.protected.decides
    bundles.rules.protected.implied bundles.rules.protected.key bundles.rules.protected.line
    bundles.rules.protected.sensitive bundles.rules.protected.subject bundles.rules.protected.terms
    bundles.rules.protected.who bundles.rules.resource limits path
- command: diff old.yaml rules/sample.yaml
  keys: >-
    loosened.after loosened.before loosened.example loosened.may loosened.objects loosened.place loosened.resource
    loosened.right loosened.who new notes old removedObjects selector tightened
