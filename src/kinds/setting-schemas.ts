// What people set: policies, configuration and access.
import * as values from './enums.js';
import { schema } from './schema.js';

const { any, boolean, integer, known, list, map, object, string, time } = schema;

const texts = list(string());
const selectors = { project_selector: texts, project_exceptions: texts };

const policyRule = { rule: string(), query_statements: texts, resource_kinds: texts };

export const POLICY = object({
  spec: object(
    {
      policy_type: known(values.POLICY_TYPES),
      exception: object({ reason: known(values.EXCEPTION_REASONS) }),
      finding_level: known(values.FINDING_LEVELS),
      finding: object({
        explanation: string(),
        external_name: string(),
        level: known(values.FINDING_LEVELS),
        remediation: string(),
        summary: string(),
        tags: texts,
      }),
      ...policyRule,
      ...selectors,
      template_uuid: string(),
      template_version: string(),
    },
    [],
    {
      if: object({ template_uuid: string({ minLength: 1 }) }, ['template_uuid']),
      else: { properties: policyRule, required: Object.keys(policyRule) },
    },
  ),
});

export const AI_SAST_CUSTOMER_CONTEXT = object({
  spec: object({ context: string(), disable: boolean(), ...selectors }),
});

const firewallAction = known(values.FIREWALL_ACTIONS);

const packageFirewall = object({
  cvss_severity_action: firewallAction,
  malware_action: firewallAction,
  min_age_action: firewallAction,
  restricted_license_action: firewallAction,
  cvss_severity_threshold: known(values.CVSS_SEVERITIES),
  ecosystem_package_manager_uuid: map(any()),
  fail_closed: boolean(),
  min_age_hours: integer(),
  restricted_licenses: texts,
  exceptions: list(
    object({
      ecosystem: known(values.ECOSYSTEMS),
      package_name: string(),
      exact_versions: texts,
      version_ranges: list(object({ start: string(), end: string() })),
    }),
  ),
  notification_rules: list(
    object({
      name: string(),
      notification_target_uuids: texts,
      on_actions: list(firewallAction),
      reasons: list(known(values.FIREWALL_REASONS)),
    }),
  ),
});

export const SYSTEM_CONFIG = object({
  spec: object({
    ai: object({ code_segment_processing: boolean() }),
    analytics: object({
      cvss_version: known(values.CVSS_VERSIONS),
      enable_finding_prioritization: boolean(),
      enable_version_upgrade_prioritization: boolean(),
    }),
    registry_proxy: object({ enable_streaming: boolean() }),
    cloud_deployment: object({ nat_network_requests: boolean() }),
    endor_ignore: object({ enable: boolean(), custom_file_names: texts }),
    finding_prioritization: object({ factors: map(any()) }),
    logging: object({
      enable_remote_logging: boolean(),
      remote_ep: string(),
      remote_log_level: known(values.LOG_LEVELS),
    }),
    package_firewall: packageFirewall,
    policy: object({ auto_enable: boolean(), auto_update: boolean() }),
    sast: object({ enable_code_snippet_storage: boolean(), enable_rule_engine: boolean() }),
    urgent_notification: object({
      enable_urgent_notification: boolean(),
      email_addresses: texts,
      chat_webhook_url: string(),
      urgent_notification_threshold: known(values.URGENT_THRESHOLDS),
    }),
  }),
});

export const NAMESPACE = object({ spec: object({ full_name: string({ readOnly: true }) }) });

export const SAVED_QUERY = object({ spec: object({ query: object({}) }) });

const rights = { permissions: object({ roles: texts }), expiration_time: time() };

export const API_KEY = object({
  spec: object({ ...rights, key: string(), secret: string(), issuing_user: object({}) }),
});

export const AUTHORIZATION_POLICY = object({
  spec: object({ ...rights, clause: texts, target_namespaces: texts, propagate: boolean() }),
});
