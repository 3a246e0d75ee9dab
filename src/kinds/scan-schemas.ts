// What scans produce: projects, their versions and packages, and the results.
import * as values from './enums.js';
import { schema } from './schema.js';

const { any, boolean, known, list, map, number, object, string, time } = schema;

const ecosystem = known(values.ECOSYSTEMS);
const findingTags = list(known(values.FINDING_TAGS));

export const PROJECT = object({
  processing_status: object({
    analytic_time: time(),
    disable_automated_scan: boolean(),
    scan_state: known(values.SCAN_STATES),
    scan_time: time(),
  }),
});

export const REPOSITORY_VERSION = object({
  spec: object({
    allow_ref_as_pr_scan_base: boolean(),
    last_commit_date: time(),
    version: object({ ref: string(), sha: string(), metadata: map(any()) }),
  }),
  scan_object: object({
    status: known(values.VERSION_SCAN_STATUSES),
    scan_time: time(),
    endor_ignore_file_hash_map: map(any()),
    aisast_status: object({
      force_full_indexing: boolean(),
      full_index_started_time: time(),
      last_full_index_sha: string(),
      last_full_index_time: time(),
      last_partial_index_sha: string(),
      last_partial_index_time: time(),
      last_scan_state: known(values.AI_SAST_SCAN_STATES),
    }),
  }),
});

export const PACKAGE_VERSION = object({
  spec: object({
    ecosystem,
    project_uuid: string(),
    resolution_errors: object({
      call_graph: object({ status_error: known(values.RESOLUTION_ERRORS) }),
    }),
  }),
});

export const FINDING = object({
  spec: object({
    level: known(values.FINDING_LEVELS),
    finding_categories: list(known(values.FINDING_CATEGORIES)),
    finding_tags: findingTags,
    ecosystem,
    target_dependency_package_name: string(),
    project_uuid: string(),
    code_owners: object({ owners: list(string()) }),
    finding_metadata: object({
      vulnerability: object({ spec: object({ aliases: list(string()) }) }),
    }),
  }),
});

const findingSummaries = map(object({ tags: findingTags }));

export const SCAN_RESULT = object({
  spec: object({
    type: known(values.SCAN_RESULT_TYPES),
    status: known(values.SCAN_RESULT_STATUSES),
    exit_code: known(values.EXIT_CODES),
    logs: any(),
    all_findings: findingSummaries,
    deleted_findings: findingSummaries,
    exception_findings: findingSummaries,
  }),
});

const categoryScore = object({
  category: known(values.SCORE_CATEGORIES),
  score: number(),
  raw_score: number(),
  centered_score: number(),
  description: string(),
});
const license = object({ name: string(), matched_text: string() });

export const METRIC = object({
  spec: object({
    analytic: string(),
    project_uuid: string(),
    metric_values: object({
      scorecard: object({ score_card: object({ category_scores: list(categoryScore) }) }),
      licenseInfoType: object({ license_info: object({ all_licenses: list(license) }) }),
      CiCdTools: object({ ci_cd_tools: object({ tools: list(object({ name: string() })) }) }),
    }),
  }),
});

export const ARTIFACT_SIGNATURE = object({
  spec: object({
    artifact_digest: string(),
    artifact_name: string(),
    artifact_type: known(values.ARTIFACT_TYPES),
    signature: string(),
    certificate: string(),
    revoked: boolean(),
    timestamp: time(),
    source_repository_ref: string(),
    provenance: object({
      build_config_digest: string(),
      build_config_name: string(),
      certificate_identity: string(),
      certificate_oidc_issuer: string(),
      runner_environment: string(),
      source_repository: string(),
      source_repository_digest: string(),
      source_repository_owner: string(),
      source_repository_ref: string(),
    }),
    simple_container_image: object({
      critical: object({
        identity: object({ docker_reference: string() }),
        image: object({ docker_manifest_digest: string(), docker_manifest_image: string() }),
        type: string(),
      }),
    }),
  }),
});
