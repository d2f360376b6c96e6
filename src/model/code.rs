//! The stable words by which programs tell refusals, faults and warnings apart.

use serde::{Deserialize, Serialize};

/// These are public API, and warnings are stored with theirs. So none is renamed or removed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Code {
    AffectsOthers,
    AgentCannotReview,
    AmbiguousChange,
    AmbiguousComposition,
    AmbiguousKey,
    AmbiguousManifest,
    AmbiguousProduct,
    AmbiguousValue,
    AppliesFolder,
    ApprovalRequired,
    BadArgument,
    BadEncoding,
    BadFile,
    BadParameter,
    BudgetExceeded,
    CannotRender,
    ChangePending,
    ChangedInGit,
    CompositionChanged,
    CompositionEnforced,
    CompositionNotFound,
    CompositionSelectorIgnored,
    ConfirmationMismatch,
    Credential,
    DefinitionDeleted,
    Deletes,
    DeletesData,
    DeletesPart,
    DependencyEnded,
    DeprecatedVersion,
    Duplicate,
    DuplicateKey,
    DuplicateManifest,
    EmptyBody,
    Forbidden,
    ForeignNamespace,
    ForeignOrigin,
    FunctionRefused,
    IdempotencyKeyReused,
    IdentityChanged,
    IgnoredNamespace,
    ImmutableField,
    InUse,
    IncompleteBody,
    Internal,
    Invalid,
    InvalidAnnotation,
    InvalidName,
    InvalidRange,
    InvalidSchema,
    InvalidTtl,
    InvalidValue,
    LeftBehind,
    MalformedJson,
    MalformedYaml,
    MethodNotAllowed,
    MisplacedField,
    NameTaken,
    NamespaceMissing,
    NamespaceTerminating,
    NoFix,
    NoPlacement,
    NoRegionField,
    NotAManifest,
    NotAmendable,
    NotFound,
    NotInstalled,
    NotJudged,
    NotOpen,
    NotUnique,
    OrphansPart,
    OutOfRange,
    OverlayConflict,
    OwnRequest,
    PatchFailed,
    PathTaken,
    PolicyDenied,
    PolicyWarning,
    PreconditionFailed,
    PreviewChanged,
    PreviewFailed,
    PriceUnknown,
    Protected,
    ProtectionLifted,
    QuotaExceeded,
    RangeOverlap,
    RateLimited,
    ReferenceGone,
    RefusedField,
    Required,
    ReservedKey,
    RuleFailed,
    RuleNotEvaluated,
    RuleTooCostly,
    ServerFields,
    SeveralRepositories,
    Shrinks,
    StaleDigest,
    StaleView,
    TakenOver,
    TooComplex,
    TooDeep,
    TooLarge,
    TooLong,
    TooManyAliases,
    TooManyChanges,
    Unauthenticated,
    Unavailable,
    UncheckedFile,
    UneditableFile,
    UnknownAction,
    UnknownControlPlane,
    UnknownField,
    UnknownProduct,
    UnknownRequest,
    UnknownValue,
    UnknownVersion,
    UnportableYaml,
    UnreadableFile,
    UnservedVersion,
    UnusablePath,
    UnwritableCharacter,
    UnwritableKey,
    UnwritableNumber,
    WrongGroup,
    WrongKind,
    WrongType,
}

impl Code {
    /// Whether such a conflict can end by a change to another resource, or on the cluster alone.
    pub fn depends_on_others(self) -> bool {
        matches!(
            self,
            Self::FunctionRefused
                | Self::InUse
                | Self::NotUnique
                | Self::Protected
                | Self::ReferenceGone
        )
    }

    pub fn is_about_composition(self) -> bool {
        matches!(
            self,
            Self::AmbiguousComposition
                | Self::CompositionChanged
                | Self::CompositionEnforced
                | Self::CompositionNotFound
                | Self::CompositionSelectorIgnored
        )
    }
}
