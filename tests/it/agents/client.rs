//! The official MCP SDK's client, which checks each result against its tool's output schema.

use rmcp::model::{CallToolRequestParams, ProtocolVersion, Tool};
use rmcp::service::RunningService;
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{ClientLifecycleMode, ClientServiceExt, RoleClient};
use serde_json::{Value, json};

pub struct Client {
    pub service: RunningService<RoleClient, ()>,
    pub tools: Vec<Tool>,
}

impl Client {
    /// By the protocol of 2026, which has no handshake.
    pub async fn connect(url: &str, token: &str) -> Self {
        let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
        Self::connect_by(ClientLifecycleMode::Discover { preferred_versions }, url, token).await
    }

    pub async fn connect_by(mode: ClientLifecycleMode, url: &str, token: &str) -> Self {
        let config = StreamableHttpClientTransportConfig::with_uri(format!("{url}/mcp"));
        let http = reqwest::Client::builder().no_proxy().build().unwrap();
        let transport = StreamableHttpClientTransport::with_client(http, config.auth_header(token));
        let service = ().serve_with_lifecycle(transport, mode).await.unwrap();
        Self { tools: service.list_all_tools().await.unwrap(), service }
    }

    /// The result, or the error that the tool gave.
    pub async fn try_call(&self, name: &str, arguments: &Value) -> Result<Value, Value> {
        let call = CallToolRequestParams::new(name.to_owned())
            .with_arguments(arguments.as_object().unwrap().clone());
        let result = self.service.call_tool(call).await.unwrap();
        let told: Value = serde_json::from_str(&result.content[0].as_text().unwrap().text).unwrap();
        if result.is_error == Some(true) {
            return Err(told);
        }
        assert_eq!(result.structured_content.as_ref(), Some(&told));
        let tool = self.tools.iter().find(|it| it.name == name).unwrap();
        for (schema, value) in
            [(&tool.input_schema, arguments), (tool.output_schema.as_ref().unwrap(), &told)]
        {
            jsonschema::validate(&json!(schema), value).unwrap_or_else(|it| panic!("{name}: {it}"));
        }
        Ok(told)
    }

    pub async fn call(&self, name: &str, arguments: &Value) -> Value {
        self.try_call(name, arguments).await.unwrap_or_else(|error| panic!("{name}: {error:#}"))
    }

    pub async fn refusal(&self, name: &str, arguments: &Value) -> Value {
        self.try_call(name, arguments).await.expect_err(name)
    }
}
